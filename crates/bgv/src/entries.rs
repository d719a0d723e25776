//! Writing what goes through the constant pool.

use std::io::Write;
use std::rc::Rc;

use crate::encoder::Encoder;
use crate::pool::{Pool, Slot};
use crate::{
    Adaptor, Class, Constant, EnumValue, Error, Field, Method, NodeType, Position, Result,
    Signature, Version,
};

const NEW: u8 = 0;
const STRING: u8 = 1;
const ENUM: u8 = 2;
const CLASS: u8 = 3;
const METHOD: u8 = 4;
const NULL: u8 = 5;
const NODE_CLASS: u8 = 6;
const FIELD: u8 = 7;
const SIGNATURE: u8 = 8;
const POSITION: u8 = 9;
const NODE: u8 = 10;

#[derive(PartialEq, Eq, Hash)]
enum Key<C, O> {
    Constant(Constant<O>),
    NodeClass(C),
}

/// The output, with the pool that its reader will have.
pub(crate) struct Entries<A: Adaptor, W> {
    pub out: Encoder<W>,
    pub version: Version,
    pool: Pool<Key<A::NodeClass, A::Object>>,
    /// The ports of the node class that each id was last given to.
    node_types: foldhash::HashMap<u16, Rc<NodeType>>,
}

impl<A: Adaptor, W: Write> Entries<A, W> {
    pub fn new(out: W, version: Version) -> Self {
        Self { out: Encoder(out), version, pool: Pool::new(), node_types: Default::default() }
    }

    pub fn null(&mut self) -> Result<()> {
        self.out.byte(NULL)
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        if let Some(id) = self.pool.find_text(text) {
            return self.reference(STRING, id);
        }
        let id = self.pool.add(Slot::Text(text.into()));
        self.definition(STRING, id)?;
        self.out.sized(text)
    }

    pub fn constant(&mut self, adaptor: &A, constant: &Constant<A::Object>) -> Result<()> {
        match constant {
            Constant::Null => self.null(),
            Constant::Text(text) => self.text(text),
            Constant::Class(class) => self.class(class),
            Constant::Enum(value) => self.enum_value(value),
            Constant::Method(method) => self.method(method),
            Constant::Field(field) => self.field(field),
            Constant::Signature(signature) => self.signature(signature),
            Constant::Position(position) if self.version.major < 4 => self.text(&position.text),
            Constant::Position(position) => self.position(position),
            Constant::Object(object) => self.object(adaptor, object),
        }
    }

    fn reference(&mut self, kind: u8, id: u16) -> Result<()> {
        self.out.byte(kind)?;
        self.out.short(id)
    }

    fn definition(&mut self, kind: u8, id: u16) -> Result<()> {
        self.reference(NEW, id)?;
        self.out.byte(kind)
    }

    /// Refers to an entry or defines it, and gives its id.
    fn entry(
        &mut self,
        kind: u8,
        key: Key<A::NodeClass, A::Object>,
        contents: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<u16> {
        if let Some(id) = self.pool.find(&key) {
            return self.reference(kind, id).map(|()| id);
        }
        let (before, id) = (self.pool.defined(), self.pool.add(Slot::Other(key.into())));
        self.definition(kind, id)?;
        contents(self)?;
        self.pool.complete(before);
        Ok(id)
    }

    fn pooled(
        &mut self,
        kind: u8,
        constant: Constant<A::Object>,
        contents: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.entry(kind, Key::Constant(constant), contents).map(drop)
    }

    fn object(&mut self, adaptor: &A, object: &A::Object) -> Result<()> {
        let (node, key) = (adaptor.node(object), Constant::Object(object.clone()));
        if let (Some(node), 4) = (&node, self.version.major) {
            let class = adaptor.class_for_node(node);
            return self.pooled(NODE_CLASS, key, |this| this.describe(adaptor, &class).map(drop));
        }
        match (adaptor.node_class(object), node) {
            (Some(class), _) => self.node_class(adaptor, &class).map(drop),
            (None, Some(node)) if self.version.major >= 5 => self.pooled(NODE, key, |this| {
                this.out.int(adaptor.node_id(&node))?;
                this.node_class(adaptor, &adaptor.class_for_node(&node)).map(drop)
            }),
            _ => self.text(&adaptor.text(object)),
        }
    }

    /// Writes a node class, and gives its ports.
    pub fn node_class(&mut self, adaptor: &A, class: &A::NodeClass) -> Result<Rc<NodeType>> {
        let mut described = None;
        let id = self.entry(NODE_CLASS, Key::NodeClass(class.clone()), |this| {
            this.describe(adaptor, class).map(|it| described = Some(it))
        })?;
        self.node_types.extend(described.map(|it| (id, it.into())));
        Ok(self.node_types[&id].clone())
    }

    fn describe(&mut self, adaptor: &A, class: &A::NodeClass) -> Result<NodeType> {
        let node_type = adaptor.node_type(class);
        if self.version.major < 3 {
            self.out.sized(node_type.name.rsplit('.').next().unwrap_or_default())?;
        } else {
            self.class(&Class::new(&*node_type.name))?;
        }
        self.out.sized(adaptor.name_template(class))?;
        for (ports, are_typed) in [(&node_type.inputs, true), (&node_type.successors, false)] {
            self.out.short_count(ports.len(), "ports")?;
            for port in ports {
                self.out.byte(port.is_list.into())?;
                self.text(&port.name)?;
                match &port.kind {
                    _ if !are_typed => {}
                    Some(kind) => self.enum_value(kind)?,
                    None => self.null()?,
                }
            }
        }
        Ok(node_type)
    }

    fn class(&mut self, class: &Class) -> Result<()> {
        self.pooled(CLASS, Constant::Class(class.clone()), |this| {
            this.out.sized(&class.name)?;
            this.out.byte(class.values.is_some().into())?;
            let Some(values) = &class.values else { return Ok(()) };
            this.out.count(values.len(), "enum values")?;
            values.iter().try_for_each(|value| this.text(value))
        })
    }

    fn enum_value(&mut self, value: &EnumValue) -> Result<()> {
        let EnumValue { class, ordinal } = value;
        if class.values.as_ref().is_none_or(|values| *ordinal >= values.len()) {
            return Err(Error::Invalid(format!("{} has no enum value {ordinal}", class.name)));
        }
        self.pooled(ENUM, Constant::Enum(value.clone()), |this| {
            this.class(class)?;
            this.out.count(*ordinal, "enum values")
        })
    }

    pub fn method(&mut self, method: &Method) -> Result<()> {
        self.pooled(METHOD, Constant::Method(method.clone().into()), |this| {
            this.class(&method.class)?;
            this.text(&method.name)?;
            this.signature(&method.signature)?;
            this.out.int(method.modifiers)?;
            match &method.code {
                Some(code) => this.out.sized(code),
                None => this.out.int(-1),
            }
        })
    }

    fn field(&mut self, field: &Field) -> Result<()> {
        self.pooled(FIELD, Constant::Field(field.clone().into()), |this| {
            this.class(&field.class)?;
            this.text(&field.name)?;
            this.text(&field.type_name)?;
            this.out.int(field.modifiers)
        })
    }

    fn signature(&mut self, signature: &Signature) -> Result<()> {
        self.pooled(SIGNATURE, Constant::Signature(signature.clone()), |this| {
            this.out.short_count(signature.parameters.len(), "parameters")?;
            signature.parameters.iter().try_for_each(|parameter| this.text(parameter))?;
            this.text(&signature.result)
        })
    }

    fn position(&mut self, position: &Position) -> Result<()> {
        self.pooled(POSITION, Constant::Position(position.clone().into()), |this| {
            this.method(&position.method)?;
            this.out.int(position.bci)?;
            match &position.locations[..] {
                [first, ..] if this.version.major < 6 => {
                    this.text(&first.file)?;
                    this.out.int(first.line)?;
                }
                all => {
                    for location in all {
                        this.text(&location.file)?;
                        this.out.sized(&location.language)?;
                        let numbers = [location.line, location.start, location.end];
                        numbers.into_iter().try_for_each(|number| this.out.int(number))?;
                    }
                    this.null()?;
                }
            }
            match &position.caller {
                Some(caller) => this.position(caller),
                None => this.null(),
            }
        })
    }
}
