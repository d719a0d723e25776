//! Facts from what the file declares and what the caller asks for.

use std::collections::BTreeSet;

use foldhash::HashMap;
use tensorhold_model::{Dialect, Dim, Graph, Type, Value, Variable};

use crate::{Container, Fact, OptionError, Options, Shape};

#[derive(Default)]
pub(crate) struct Inputs {
    /// The names of the inputs' dimensions.
    names: BTreeSet<String>,
    /// The size that the caller gave a name.
    sizes: HashMap<String, Dim>,
    /// The shape that the caller gave an input, by the value's index.
    shapes: HashMap<usize, Shape>,
    /// The caller overrode a declared number, so the declared shapes of computed values are out of date.
    overridden: bool,
    defaults_are_replaceable: bool,
}

fn declared_dims<'g>(input: Value<'g>) -> Option<&'g [Option<Dim>]> {
    let mut declared = input.declared_type()?;
    while let Type::Sequence(inner) | Type::Optional(inner) = declared {
        declared = inner;
    }
    if let Type::Tensor { shape, .. } = declared { shape.as_deref() } else { None }
}

impl Inputs {
    pub fn as_declared(graph: &Graph) -> Inputs {
        let dims = graph.inputs().filter_map(declared_dims).flatten().flatten();
        let names = dims.filter_map(Dim::as_symbol).map(String::from).collect();
        Inputs {
            names,
            defaults_are_replaceable: graph.defaults_are_replaceable(),
            ..Inputs::default()
        }
    }

    pub fn new(graph: &Graph, options: &Options) -> Result<Inputs, OptionError> {
        let mut this = Inputs::as_declared(graph);
        for (name, size) in &options.dims {
            let mentions = |known: &String| {
                this.formula_in(known)
                    .is_some_and(|dim| dim.variables().contains(&Variable::Symbol(name)))
            };
            if !this.names.contains(name) && !this.names.iter().any(mentions) {
                return Err(OptionError::NoSuchDim {
                    name: name.clone(),
                    known: this.names.into_iter().collect(),
                });
            }
            this.bind(name, &Dim::from(*size))?;
        }
        for (name, shape) in &options.inputs {
            let is_named = |input: &Value| {
                input.name() == name
                    || graph.dialect() == Dialect::TensorFlow
                        && input.name().strip_suffix(":0") == Some(name)
            };
            let input = graph.inputs().find(is_named).ok_or_else(|| {
                let fed = graph.inputs().filter(|input| input.initializer().is_none());
                OptionError::NoSuchInput {
                    name: name.clone(),
                    known: fed.map(|input| input.name().into()).collect(),
                }
            })?;
            this.give(input, shape)?;
        }
        Ok(this)
    }

    fn give(&mut self, input: Value, shape: &Shape) -> Result<(), OptionError> {
        self.shapes.insert(input.index(), shape.clone());
        let (Some(declared), Some(given)) = (declared_dims(input), shape.dims()) else {
            return Ok(());
        };
        if declared.len() != given.len() {
            self.overridden = true;
            return Ok(());
        }
        for (declared, given) in declared.iter().zip(given) {
            match declared.as_ref().map(|dim| (dim, dim.as_symbol())) {
                Some((_, Some(name))) if self.names.contains(name) => self.bind(name, given)?,
                Some((number, None)) => self.overridden |= number != given,
                _ => {}
            }
        }
        Ok(())
    }

    fn bind(&mut self, name: &str, size: &Dim) -> Result<(), OptionError> {
        match self.sizes.insert(name.into(), size.clone()) {
            Some(first) if first != *size => Err(OptionError::Conflict {
                name: name.into(),
                first: first.to_string(),
                second: size.to_string(),
            }),
            _ => Ok(()),
        }
    }

    /// Whether the caller chose sizes. A valid graph may have a branch that does not suit them.
    pub fn are_given(&self) -> bool {
        !(self.sizes.is_empty() && self.shapes.is_empty())
    }

    pub fn fact_of_input(&self, input: Value) -> Fact {
        let declared = input.declared_type().map(|declared| self.fact_of(declared));
        let mut fact = match (input.initializer().map(Fact::of_tensor), declared) {
            (Some(stored), _) if !self.defaults_are_replaceable => stored,
            (Some(stored), None) => Fact::tensor(stored.dtype, Shape::unranked()),
            (_, declared) => declared.unwrap_or_default(),
        };
        self.feed(input, &mut fact);
        fact
    }

    /// Applies the shape that the caller gave this value of the main graph, if any.
    pub fn feed(&self, value: Value, fact: &mut Fact) {
        if let Some(shape) = self.shapes.get(&value.index()) {
            *fact = Fact::tensor(fact.dtype, shape.clone());
        }
    }

    /// What is declared of a node's output, as far as it still holds.
    pub fn fact_of_computed(&self, declared: &Type) -> Fact {
        let fact = self.fact_of(declared);
        if self.overridden { Fact::tensor(fact.dtype, Shape::unranked()) } else { fact }
    }

    pub fn fact_of(&self, declared: &Type) -> Fact {
        match declared {
            Type::Tensor { dtype, shape } => {
                let dims = shape.as_ref().filter(|dims| dims.len() <= tensorhold_tensor::MAX_RANK);
                let size = |dim: &Option<Dim>| {
                    dim.as_ref().and_then(|dim| self.size_of(dim)).unwrap_or_else(Dim::unknown)
                };
                Fact::tensor(
                    *dtype,
                    dims.map_or_else(Shape::unranked, |dims| dims.iter().map(size).collect()),
                )
            }
            Type::Sequence(item) => Container::Sequence {
                item: self.fact_of(item),
                length: Dim::unknown(),
                items: None,
            }
            .into(),
            Type::Optional(content) => {
                Container::Optional { content: self.fact_of(content), present: None }.into()
            }
            Type::Map { .. } => Container::Map.into(),
            Type::Unknown => Fact::UNKNOWN,
        }
    }

    fn size_of(&self, declared: &Dim) -> Option<Dim> {
        let formula = match declared.as_symbol() {
            None if declared.as_i64().is_some() => {
                return Some(declared.clone()).filter(|dim| dim.as_i64() >= Some(0));
            }
            Some(name) if !self.sizes.contains_key(name) => self.formula_in(name),
            _ => None,
        };
        formula.as_ref().unwrap_or(declared).substitute(|variable| match variable {
            Variable::Symbol(name) => self.sizes.get(name).cloned(),
            Variable::Unknown(_) => None,
        })
    }

    /// The formula that a dimension's name spells, where it can be trusted to mean it.
    fn formula_in(&self, name: &str) -> Option<Dim> {
        let formula = name
            .parse::<Dim>()
            .ok()
            .filter(|formula| formula.is_resolved() && formula.as_symbol().is_none())?;
        let is_input = |variable: &Variable| matches!(variable, Variable::Symbol(name) if self.names.contains(*name));
        let trusted = match &formula.variables()[..] {
            [] => false,
            // Decoders are exported with `past_sequence_length + 1` for a mask of any length.
            [Variable::Symbol(only)] => (&formula - Dim::symbol(only)).as_i64().is_none(),
            several => several.iter().all(is_input),
        };
        trusted.then_some(formula)
    }
}
