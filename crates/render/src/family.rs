//! The families of operators, each with its colour.

/// In rising order of how much a member says about the module that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    Terminal,
    Layout,
    Other,
    Arithmetic,
    Activation,
    Pooling,
    Normalization,
    Embedding,
    Linear,
    Convolution,
    Attention,
    Control,
}

impl Family {
    pub fn of(op: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| op.contains(part));
        match op.trim_end_matches("V2") {
            "Relu" | "Relu6" | "LeakyRelu" | "PRelu" | "Elu" | "Selu" | "Celu" | "Sigmoid"
            | "HardSigmoid" | "HardSwish" | "Swish" | "Mish" | "Tanh" | "Erf" | "Softplus"
            | "Softsign" | "Softmax" | "LogSoftmax" | "Clip" | "ClipByValue" => Self::Activation,
            "Add" | "AddN" | "BiasAdd" | "Sub" | "Mul" | "Div" | "RealDiv" | "Pow" | "Sqrt"
            | "Rsqrt" | "Square" | "SquaredDifference" | "Neg" | "Abs" | "Exp" | "Log" | "Sin"
            | "Cos" | "Atan" | "Floor" | "Ceil" | "Round" | "Reciprocal" | "Mod" | "Minimum"
            | "Maximum" | "Max" | "Min" | "Sum" | "CumSum" | "Cumsum" | "Equal" | "Not" | "And"
            | "Or" | "Where" | "Select" => Self::Arithmetic,
            "Reshape" | "Transpose" | "Flatten" | "Squeeze" | "Unsqueeze" | "Expand"
            | "ExpandDims" | "Concat" | "Split" | "Pack" | "Unpack" | "Tile" | "Pad" | "Cast"
            | "Identity" | "Shape" | "Size" | "Range" | "Fill" => Self::Layout,
            "If" | "Loop" | "Scan" | "While" | "StatelessIf" | "StatelessWhile" | "Switch"
            | "Merge" | "Enter" | "Exit" | "NextIteration" | "LoopCond" => Self::Control,
            "Mean" | "ArgMax" | "ArgMin" | "TopK" => Self::Pooling,
            "LRN" => Self::Normalization,
            _ if has(&["Attention", "LSTM", "GRU", "RNN"]) => Self::Attention,
            _ if has(&["Conv"]) && !has(&["Convert"]) => Self::Convolution,
            _ if has(&["MatMul", "Gemm", "Einsum"]) => Self::Linear,
            _ if has(&["Random"]) => Self::Other,
            _ if has(&["Norm"]) => Self::Normalization,
            _ if has(&["Pool", "Reduce", "Resize", "Upsample"]) => Self::Pooling,
            _ if has(&["Gelu"]) => Self::Activation,
            _ if has(&["Less", "Greater", "Logical"]) => Self::Arithmetic,
            _ if has(&["Gather", "Scatter", "Slice", "Const", "uantize"]) => Self::Layout,
            _ => Self::Other,
        }
    }

    /// The family that a module's name suggests.
    pub fn of_module(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let table: [(&[&str], Self); 5] = [
            (&["norm", "ln_", "bn"], Self::Normalization),
            (&["emb", "wte", "wpe"], Self::Embedding),
            (&["conv"], Self::Convolution),
            (&["proj", "dense", "fc", "linear", "mlp", "ffn", "head"], Self::Linear),
            (&["attn", "attention", "lstm", "gru"], Self::Attention),
        ];
        let found = table.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part)));
        found.map(|&(_, family)| family)
    }

    /// Its name in the legend, its fill and its outline.
    pub fn style(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Terminal => ("input, output", "#ffffff", "#334155"),
            Self::Layout => ("data movement", "#f1f5f9", "#94a3b8"),
            Self::Other => ("other", "#efebe9", "#a1887f"),
            Self::Arithmetic => ("arithmetic", "#fef9c3", "#ca9a04"),
            Self::Activation => ("activation", "#ffe4e6", "#e8657f"),
            Self::Pooling => ("pooling, reduction", "#ecfccb", "#76a81b"),
            Self::Normalization => ("normalization", "#d1fae5", "#20a67a"),
            Self::Embedding => ("embedding", "#fae8ff", "#c660d6"),
            Self::Linear => ("linear", "#dbeafe", "#4b87e6"),
            Self::Convolution => ("convolution", "#cffafe", "#14a0bd"),
            Self::Attention => ("attention, recurrence", "#ffedd5", "#ea8030"),
            Self::Control => ("control flow", "#ede9fe", "#8b6cf0"),
        }
    }
}
