//! Dumps beside the bytes that the format's rules give.

mod support;

use support::{Graph, Node, Plain, spell};
use tensorhold_bgv::{
    Block, Class, Constant, EnumValue, Field, Location, Method, Port, Position, Result, Signature,
    Value, Version, Writer,
};

/// The start of [`Plain::group`], which defines entries 0 and 1.
const GROUP: &str = "00  00 0000 01 'test1  00 0001 01 't1  05 #0";
const PROBE: &str = "03 'tensorhold.Probe 00  ' 0000 0000";

#[test]
fn a_node_as_a_value_is_asked_about_as_often_as_graal_asks() -> Result<()> {
    const QUESTIONS: [&str; 6] =
        ["node", "node_class", "class_for_node", "node_id", "name_template", "text"];
    let table = [
        (&["1.0", "2.0", "3.0"][..], [1, 1, 0, 0, 0, 1], [3, 3, 0, 0, 0, 3], false),
        (&["4.0"], [1, 0, 1, 0, 1, 0], [3, 0, 3, 0, 1, 0], false),
        (&["5.0", "6.0", "6.1", "7.0", "8.0"], [1, 1, 1, 1, 1, 0], [3, 3, 1, 1, 1, 0], true),
    ];
    for (versions, once, thrice, has_id) in table {
        for (version, (uses, expected)) in
            versions.iter().flat_map(|it| [(it, (1, once)), (it, (3, thrice))])
        {
            let adaptor = Plain::probe();
            let property = |n| (format!("node{n}").into(), Constant::Object(33).into());
            let bytes = adaptor.group(version, &(1..=uses).map(property).collect::<Vec<_>>())?;
            let count =
                |question| adaptor.calls.borrow().iter().filter(|&&it| it == question).count();
            assert_eq!(QUESTIONS.map(count), expected, "{version}, {uses} uses");
            assert_eq!(bytes.contains(&33), has_id, "{version}");
        }
    }
    Ok(())
}

#[test]
fn a_node_as_a_value_is_its_text_its_class_or_itself() -> Result<()> {
    let cases = [
        ("3.0", "01 'probe_node".to_owned(), "0004 01 'b 00 01"),
        ("4.0", format!("06 00 0004 {PROBE}"), "0005 01 'b 00 06"),
        ("5.0", format!("0a #33 00 0004 06 00 0005 {PROBE}"), "0006 01 'b 00 0a"),
    ];
    for (version, first, second) in cases {
        let properties = ["a", "b"].map(|key| (key.into(), Constant::Object(33).into()));
        let expected =
            format!("{GROUP} 0002  00 0002 01 'a 00 00 0003 {first}  00 {second} 0003  02");
        assert_eq!(Plain::probe().group(version, &properties)?[6..], spell(&expected), "{version}");
    }
    Ok(())
}

#[test]
fn every_plain_value_has_its_tag() -> Result<()> {
    let cases = [
        (Constant::Null.into(), "00 05"),
        ("k".into(), "00 01 0002"),
        (Value::Int(-2), "01 fffffffe"),
        (Value::Long(1 << 32), "02 0000000100000000"),
        (Value::Double(1.5), "03 3ff8000000000000"),
        (Value::Float(0.25), "04 3e800000"),
        (Value::Bool(true), "05"),
        (Value::Bool(false), "06"),
        (Value::Ints(vec![-1, 4]), "07 01 #2 #-1 #4"),
        (Value::Doubles(vec![2.0]), "07 03 #1 4000000000000000"),
        (Value::Constants(vec!["é".into(), Constant::Null]), "07 00 #2 00 0003 01 'é 05"),
        (Value::Graph(Graph::default()), "08 0000 #0 #0"),
    ];
    for (value, bytes) in cases {
        let expected = spell(&format!("42494756 0700 {GROUP} 0001 00 0002 01 'k {bytes} 02"));
        assert_eq!(Plain::probe().group("7.0", &[("k".into(), value)])?, expected);
    }
    Ok(())
}

#[test]
fn source_positions_change_with_the_version() -> Result<()> {
    let class = Class::new("Net");
    let signature = Signature { parameters: vec!["T".into()], result: "T".into() };
    let method =
        Method { class: class.clone(), name: "run".into(), signature, modifiers: 1, code: None };
    let field = Field { class, name: "w".into(), type_name: "T".into(), modifiers: 2 };
    let location =
        Location { file: "a.py".into(), language: "Python".into(), line: 9, start: 4, end: 6 };
    let position =
        Position { method, bci: 3, locations: vec![location], caller: None, text: "here".into() };
    let both = vec![Constant::Field(field.into()), Constant::Position(position.into())];

    let field = "00 0003 07  00 0004 03 'Net 00  00 0005 01 'w  00 0006 01 'T #2";
    let start = "09  00 0008 04 03 0004  00 0009 01 'run  00 000a 08 0001 01 0006 01 0006 #1 #-1  #3  00 000b 01 'a.py";
    for (version, position) in [
        ("3.0", "01 'here".to_owned()),
        ("5.0", format!("{start} #9 05")),
        ("6.0", format!("{start} 'Python #9 #4 #6 05 05")),
    ] {
        let dump =
            Plain::probe().group(version, &[("k".into(), Value::Constants(both.clone()))])?;
        let expected = format!("{GROUP} 0001 00 0002 01 'k 07 00 #2 {field} 00 0007 {position} 02");
        assert_eq!(dump[6..], spell(&expected), "{version}");
    }
    Ok(())
}

#[test]
fn a_graph_has_its_title_ports_and_blocks() -> Result<()> {
    let mut adaptor = Plain::probe();
    let class = Class { name: "Use".into(), values: Some(vec!["Value".into()]) };
    adaptor.kinds[0].node_type.inputs =
        vec![Port::list("in").of_kind(EnumValue { class, ordinal: 0 })];
    adaptor.kinds[0].node_type.successors = vec![Port::single("next")];
    let node =
        Node { id: 5, inputs: vec![vec![Some(5), None]], has_predecessor: true, ..Node::default() };
    let graph = Graph(vec![node], vec![Block { id: 1, nodes: vec![5], successors: vec![1] }]);

    for (version, title, class, first_id) in [
        ("1.0", "00 0000 01 'graph_g_[7]", "'Probe", 2),
        ("7.0", "#7 'graph_%s #1 00 00 0000 01 'g", "00 0002 03 'tensorhold.Probe 00", 3),
    ] {
        let mut writer = Writer::new(Vec::new(), &adaptor, version.parse()?)?;
        writer.graph(7, "graph %s", &["g".into()], &graph, &[])?;
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|n| format!("00 {:04x}", first_id + n));
        let ports = format!(
            "0001 01 {a} 01 'in {b} 02 {c} 03 'Use 01 #1 {d} 01 'Value #0  0001 00 {e} 01 'next"
        );
        let node = format!("#5 00 0001 06 {class} ' {ports}  01 0000  0002 #5 #-1  #-1");
        let expected = format!("01 {title} 0000 #1 {node}  #1 #1 #1 #5 #1 #1");
        assert_eq!(writer.finish()?[6..], spell(&expected), "{version}");
    }
    Ok(())
}

#[test]
fn the_pool_overwrites_its_oldest_entries() -> Result<()> {
    // With the group's names and the key, 7997 numbers fill the pool.
    let numbers = (0..7997).map(|number| number.to_string().into());
    let all = numbers.chain(["test1", "new", "t1", "test1"].map(Constant::from)).collect();
    let dump = Plain::probe().group("7.0", &[("k".into(), Value::Constants(all))])?;
    assert!(dump.ends_with(&spell(
        "00 1f3f 01 '7996  01 0000  00 0000 01 'new  01 0001  00 0001 01 'test1  02"
    )));
    Ok(())
}

#[test]
fn what_a_version_lacks_is_an_error_that_names_it() -> Result<()> {
    for unknown in ["0.0", "7.1", "9.0", "new"] {
        assert!(unknown.parse::<Version>().unwrap_err().to_string().contains(unknown));
    }
    let adaptor = Plain::probe();
    let mut writer = Writer::new(Vec::new(), &adaptor, Version::new(6, 1)?)?;
    assert!(
        writer
            .document(&[])
            .unwrap_err()
            .to_string()
            .contains("6.1 cannot hold document properties")
    );
    assert!(writer.end_group().is_err());
    let mut writer = Writer::new(Vec::new(), &adaptor, Version::default())?;
    writer.document(&[])?;
    assert_eq!(writer.finish()?, b"BIGV\x07\0\x03\0\0");

    let many: Vec<_> = (0..65_535).map(|key| (key.to_string().into(), Value::Bool(true))).collect();
    assert!(adaptor.group("7.0", &many).unwrap_err().to_string().contains("65534 properties"));
    assert!(adaptor.group("8.0", &many)?[6..].starts_with(&spell(&format!("{GROUP} ffff #65535"))));
    Ok(())
}
