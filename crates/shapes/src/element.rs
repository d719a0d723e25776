//! The elements of small tensors, and the arithmetic that exporters do on them.

use std::sync::Arc;

use tensorhold_model::Dim;
use tensorhold_tensor::DType;

use crate::solver::Solver;

/// A float times a size stays exact in `f32` only if the float has few significant bits.
const MAX_DENOMINATOR: i64 = 256;
const MAX_NUMERATOR: i64 = 4096;

/// Up to here an `f64` holds every integer.
const MAX_WHOLE: u64 = 1 << 53;

/// One element of a tensor. A boolean is the integer 0 or 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Element {
    Unknown,
    Integer(Dim),
    Real(f64),
    /// A float that depends on sizes.
    Ratio(Arc<Ratio>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ratio {
    numerator: Dim,
    /// Not negative.
    denominator: Dim,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    /// True division of floats; for integers, rounded toward zero.
    Div,
    FloorDiv,
    /// The remainder with the sign of the dividend.
    Rem,
    /// The remainder with the sign of the divisor.
    Mod,
    Pow,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unary {
    Neg,
    Abs,
    Relu,
    Not,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Reciprocal,
}

impl Element {
    /// The value as an integer, if it is known to be one.
    pub fn to_dim(&self) -> Option<Dim> {
        match self {
            Element::Integer(dim) => Some(dim.clone()),
            Element::Real(real) => whole(*real).map(Dim::from),
            Element::Ratio(ratio) if ratio.denominator == 1 => Some(ratio.numerator.clone()),
            Element::Ratio(_) | Element::Unknown => None,
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.to_dim()?.as_i64()
    }

    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Element::Real(real) => Some(*real),
            other => other.to_i64().map(|number| number as f64),
        }
    }

    pub fn to_bool(&self) -> Option<bool> {
        self.to_f64().map(|number| number != 0.0)
    }

    pub fn holds_unknown_size(&self) -> bool {
        match self {
            Element::Integer(dim) => !dim.is_resolved(),
            Element::Ratio(ratio) => {
                !(ratio.numerator.is_resolved() && ratio.denominator.is_resolved())
            }
            Element::Unknown | Element::Real(_) => false,
        }
    }

    /// An integer as a float would hold it.
    pub fn real(dim: Dim) -> Element {
        Ratio { numerator: dim, denominator: 1.into() }.into()
    }

    fn to_ratio(&self) -> Option<Ratio> {
        match self {
            Element::Unknown => None,
            Element::Integer(dim) => Some(Ratio { numerator: dim.clone(), denominator: 1.into() }),
            Element::Ratio(ratio) => Some(Ratio::clone(ratio)),
            Element::Real(real) => {
                if let Some(number) = whole(*real) {
                    return Some(Ratio { numerator: number.into(), denominator: 1.into() });
                }
                let scaled = whole(real * MAX_DENOMINATOR as f64)?;
                let spare = scaled.trailing_zeros();
                let (numerator, denominator) = (scaled >> spare, MAX_DENOMINATOR >> spare);
                (numerator.abs() <= MAX_NUMERATOR)
                    .then(|| Ratio { numerator: numerator.into(), denominator: denominator.into() })
            }
        }
    }

    pub fn cast(&self, to: Option<DType>, solver: &Solver) -> Element {
        let cast = || match (self, to?) {
            (Element::Unknown, _) => None,
            (_, DType::Bool) => self.binary(Binary::NotEqual, &0.into(), solver).into(),
            (Element::Real(real), DType::F64) => Some(Element::Real(*real)),
            (Element::Real(real), DType::F32) => Some(Element::Real(f64::from(*real as f32))),
            (Element::Integer(dim), DType::F32 | DType::F64) => {
                Some(Element::real(dim.clone()).cast(to, solver))
            }
            (Element::Ratio(_), DType::F32 | DType::F64) => Some(self.clone()),
            // Both types of 16 bits hold these exactly.
            (_, DType::F16 | DType::BF16) => {
                self.to_i64().filter(|n| n.unsigned_abs() <= 256).map(|n| Element::Real(n as f64))
            }
            (_, dtype) => {
                let integer = match self {
                    Element::Integer(dim) => dim.clone(),
                    Element::Real(real) => Element::Real(real.trunc()).to_dim()?,
                    other => other
                        .to_ratio()
                        .and_then(|r| truncated(&r.numerator, &r.denominator, solver))?,
                };
                fits(&integer, dtype, solver).then(|| integer.into())
            }
        };
        cast().unwrap_or(Element::Unknown)
    }

    pub fn unary(&self, operation: Unary, solver: &Solver) -> Element {
        match (operation, self) {
            (_, Element::Unknown) => Element::Unknown,
            (Unary::Not, _) => self.to_bool().map(|truth| !truth).into(),
            (Unary::Neg, _) => Element::from(0).binary(Binary::Sub, self, solver),
            (Unary::Abs, _) => self.binary(Binary::Max, &self.unary(Unary::Neg, solver), solver),
            (Unary::Relu, _) => self.binary(Binary::Max, &0.into(), solver),
            (Unary::Reciprocal, _) => Element::Real(1.0).binary(Binary::Div, self, solver),
            (Unary::Floor, Element::Real(real)) => Element::Real(real.floor()),
            (Unary::Ceil, Element::Real(real)) => Element::Real(real.ceil()),
            (Unary::Round, Element::Real(real)) => Element::Real(real.round_ties_even()),
            (Unary::Sqrt, Element::Real(real)) => Element::Real(real.sqrt()),
            (Unary::Floor, Element::Ratio(ratio)) => {
                Element::real(ratio.numerator.div_floor(&ratio.denominator))
            }
            (Unary::Ceil, Element::Ratio(ratio)) => {
                Element::real(ratio.numerator.div_ceil(&ratio.denominator))
            }
            (Unary::Round, _) if self.to_dim().is_some() => self.clone(),
            _ => Element::Unknown,
        }
    }

    pub fn binary(&self, operation: Binary, other: &Element, solver: &Solver) -> Element {
        match (self, other) {
            _ if matches!(operation, Binary::And | Binary::Or) => {
                let (deciding, pair) = (operation == Binary::Or, [self.to_bool(), other.to_bool()]);
                if pair.contains(&Some(deciding)) {
                    deciding.into()
                } else {
                    pair[0].and(pair[1]).into()
                }
            }
            (Element::Unknown, _) | (_, Element::Unknown) => Element::Unknown,
            (Element::Integer(a), Element::Integer(b)) => {
                on_integers(operation, a, b, solver).into()
            }
            _ => match (self.to_f64(), other.to_f64()) {
                (Some(a), Some(b)) => on_reals(operation, a, b),
                _ => self
                    .to_ratio()
                    .zip(other.to_ratio())
                    .and_then(|(a, b)| on_ratios(operation, &a, &b, solver))
                    .into(),
            },
        }
    }
}

fn whole(real: f64) -> Option<i64> {
    Some(real as i64).filter(|&number| number as f64 == real && number.unsigned_abs() <= MAX_WHOLE)
}

fn fits(integer: &Dim, dtype: DType, solver: &Solver) -> bool {
    let (low, high): (i64, i64) = match dtype {
        DType::I64 => return true,
        // Sizes are taken to be below 2^31.
        DType::I32 if integer.as_i64().is_none() => return true,
        DType::I32 => (i32::MIN.into(), i32::MAX.into()),
        DType::I16 => (i16::MIN.into(), i16::MAX.into()),
        DType::I8 => (i8::MIN.into(), i8::MAX.into()),
        DType::U8 => (0, u8::MAX.into()),
        DType::U32 | DType::U64 => (0, u32::MAX.into()),
        _ => return false,
    };
    solver.at_most(&low.into(), integer) && solver.at_most(integer, &high.into())
}

/// Division that rounds toward zero.
fn truncated(a: &Dim, b: &Dim, solver: &Solver) -> Option<Dim> {
    let zero = Dim::from(0);
    if !solver.at_most(&zero, b) {
        return solver
            .at_most(b, &zero)
            .then(|| (&zero - a, &zero - b))
            .filter(|(_, b)| solver.at_most(&zero, b))
            .and_then(|(a, b)| truncated(&a, &b, solver));
    }
    let floor = a.checked_div_floor(b)?;
    if solver.at_most(&zero, a) || &floor * b == *a {
        return Some(floor);
    }
    solver
        .max(a, &zero)
        .checked_div_floor(b)?
        .checked_sub(&solver.max(&(&zero - a), &zero).checked_div_floor(b)?)
}

fn on_integers(operation: Binary, a: &Dim, b: &Dim, solver: &Solver) -> Option<Dim> {
    let truth = |truth: bool| Dim::from(i64::from(truth));
    let at_most = |a: &Dim, b: &Dim| {
        if solver.at_most(a, b) { Some(true) } else { solver.at_most(&(b + 1), a).then_some(false) }
    };
    match operation {
        Binary::Add => a.checked_add(b),
        Binary::Sub => a.checked_sub(b),
        Binary::Mul => a.checked_mul(b),
        Binary::Div => truncated(a, b, solver),
        Binary::FloorDiv => a.checked_div_floor(b),
        Binary::Rem => a.checked_sub(&truncated(a, b, solver)?.checked_mul(b)?),
        Binary::Mod => a.checked_mod_floor(b),
        Binary::Pow => {
            let exponent = b.as_i64().filter(|exponent| (0..64).contains(exponent))?;
            (0..exponent).try_fold(Dim::from(1), |power, _| power.checked_mul(a))
        }
        Binary::Min => Some(solver.min(a, b)),
        Binary::Max => Some(solver.max(a, b)),
        Binary::Equal => solver.equal(a, b).map(truth),
        Binary::NotEqual => solver.equal(a, b).map(|equal| truth(!equal)),
        Binary::LessOrEqual => at_most(a, b).map(truth),
        Binary::GreaterOrEqual => at_most(b, a).map(truth),
        Binary::Greater => at_most(a, b).map(|holds| truth(!holds)),
        Binary::Less => at_most(b, a).map(|holds| truth(!holds)),
        Binary::And | Binary::Or => None,
    }
}

fn on_reals(operation: Binary, a: f64, b: f64) -> Element {
    match operation {
        Binary::Add => Element::Real(a + b),
        Binary::Sub => Element::Real(a - b),
        Binary::Mul => Element::Real(a * b),
        Binary::Div => Element::Real(a / b),
        Binary::Rem => Element::Real(a % b),
        Binary::Pow => Element::Real(a.powf(b)),
        _ if a.is_nan() || b.is_nan() => Element::Unknown,
        Binary::Min => Element::Real(a.min(b)),
        Binary::Max => Element::Real(a.max(b)),
        Binary::Equal => (a == b).into(),
        Binary::NotEqual => (a != b).into(),
        Binary::Less => (a < b).into(),
        Binary::LessOrEqual => (a <= b).into(),
        Binary::Greater => (a > b).into(),
        Binary::GreaterOrEqual => (a >= b).into(),
        Binary::FloorDiv | Binary::Mod | Binary::And | Binary::Or => Element::Unknown,
    }
}

/// Operands must be exact in floating point. The result of a division may not be: it is then good only
/// for rounding to an integer, which one rounded division cannot upset.
fn on_ratios(operation: Binary, a: &Ratio, b: &Ratio, solver: &Solver) -> Option<Element> {
    let exact = |ratio: &Ratio| {
        ratio.denominator.as_i64().filter(|n| n.count_ones() == 1 && *n <= MAX_DENOMINATOR)
    };
    let (below_a, below_b) = (exact(a)?, exact(b)?);
    let common = below_a.max(below_b);
    let (left, right) = (&a.numerator * (common / below_a), &b.numerator * (common / below_b));
    let (numerator, denominator) = match operation {
        Binary::Mul => (a.numerator.checked_mul(&b.numerator)?, (below_a * below_b).into()),
        Binary::Div if right != 0 && solver.at_most(&0.into(), &right) => (left, right),
        Binary::Add | Binary::Sub | Binary::Min | Binary::Max | Binary::Rem | Binary::Mod => {
            (on_integers(operation, &left, &right, solver)?, common.into())
        }
        Binary::Div | Binary::FloorDiv | Binary::Pow => return None,
        comparison => return on_integers(comparison, &left, &right, solver).map(Element::Integer),
    };
    let even =
        numerator.checked_div_floor(&denominator).filter(|even| even * &denominator == numerator);
    Some(even.map_or_else(|| Ratio { numerator, denominator }.into(), Element::real))
}

impl From<Ratio> for Element {
    fn from(ratio: Ratio) -> Element {
        match (ratio.numerator.as_i64(), ratio.denominator.as_i64()) {
            (Some(above), Some(below)) => Element::Real(above as f64 / below as f64),
            _ => Element::Ratio(Arc::new(ratio)),
        }
    }
}

impl From<Dim> for Element {
    fn from(dim: Dim) -> Element {
        Element::Integer(dim)
    }
}

impl From<i64> for Element {
    fn from(number: i64) -> Element {
        Element::Integer(number.into())
    }
}

impl From<bool> for Element {
    fn from(truth: bool) -> Element {
        i64::from(truth).into()
    }
}

impl<T: Into<Element>> From<Option<T>> for Element {
    fn from(known: Option<T>) -> Element {
        known.map_or(Element::Unknown, Into::into)
    }
}
