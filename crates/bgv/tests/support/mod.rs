//! An adaptor over plain data that counts the writer's questions, and a way to spell bytes.

use std::cell::RefCell;

use tensorhold_bgv::{Adaptor, Block, Group, NodeType, Properties, Property, Result, Writer};

pub struct Kind {
    pub node_type: NodeType,
    pub template: &'static str,
}

#[derive(Clone, Default)]
pub struct Node {
    pub id: i32,
    pub kind: usize,
    pub properties: Vec<(std::borrow::Cow<'static, str>, tensorhold_bgv::Value<Graph, i32>)>,
    pub inputs: Vec<Vec<Option<i32>>>,
    pub next: Option<i32>,
    pub has_predecessor: bool,
}

#[derive(Clone, Default)]
pub struct Graph(pub Vec<Node>, pub Vec<Block>);

/// An object is the node of that id, of the first kind.
pub struct Plain {
    pub kinds: Vec<Kind>,
    pub calls: RefCell<Vec<&'static str>>,
}

impl Plain {
    /// With one kind, which has no ports.
    pub fn probe() -> Self {
        let node_type =
            NodeType { name: "tensorhold.Probe".into(), inputs: vec![], successors: vec![] };
        Self { kinds: vec![Kind { node_type, template: "" }], calls: RefCell::default() }
    }

    fn answer<T>(&self, question: &'static str, answer: T) -> T {
        self.calls.borrow_mut().push(question);
        answer
    }

    /// A dump of one empty group with these properties.
    pub fn group(&self, version: &str, properties: &[Property<&Self>]) -> Result<Vec<u8>> {
        let mut writer = Writer::new(Vec::new(), self, version.parse()?)?;
        writer.begin_group(&Group::new("test1", "t1"), properties)?;
        writer.finish()
    }
}

impl Adaptor for &Plain {
    type Graph = Graph;
    type Node = Node;
    type NodeClass = usize;
    type Object = i32;

    fn nodes(&self, graph: &Graph) -> impl ExactSizeIterator<Item = Node> {
        graph.0.iter().cloned()
    }
    fn blocks(&self, graph: &Graph) -> Vec<Block> {
        graph.1.clone()
    }
    fn node_id(&self, node: &Node) -> i32 {
        self.answer("node_id", node.id)
    }
    fn class_for_node(&self, node: &Node) -> usize {
        self.answer("class_for_node", node.kind)
    }
    fn properties(&self, node: &Node) -> Properties<Self> {
        node.properties.clone()
    }
    fn inputs(&self, node: &Node, port: usize) -> Vec<Option<i32>> {
        node.inputs[port].clone()
    }
    fn successors(&self, node: &Node, _: usize) -> Vec<Option<i32>> {
        vec![node.next]
    }
    fn has_predecessor(&self, node: &Node) -> bool {
        node.has_predecessor
    }
    fn node_type(&self, kind: &usize) -> NodeType {
        self.kinds[*kind].node_type.clone()
    }
    fn name_template(&self, kind: &usize) -> String {
        self.answer("name_template", self.kinds[*kind].template.into())
    }
    fn node(&self, &id: &i32) -> Option<Node> {
        self.answer("node", Some(Node { id, ..Node::default() }))
    }
    fn node_class(&self, _: &i32) -> Option<usize> {
        self.answer("node_class", None)
    }
    fn text(&self, _: &i32) -> String {
        self.answer("text", "probe node".into())
    }
}

/// Bytes from words: hexadecimal, `#7` for an `i32`, and `'text` for a string with its length,
/// in which `_` is a space.
pub fn spell(words: &str) -> Vec<u8> {
    let bytes = |word: &str| match word.split_at(1) {
        ("#", number) => number.parse::<i32>().unwrap().to_be_bytes().to_vec(),
        ("'", text) => {
            [&(text.len() as i32).to_be_bytes(), text.replace('_', " ").as_bytes()].concat()
        }
        _ => (0..word.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&word[at..at + 2], 16).unwrap())
            .collect(),
    };
    words.split_whitespace().flat_map(bytes).collect()
}
