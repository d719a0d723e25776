//! Everything that the commands do with a model.

use std::io::sink;

use tensorhold::render::{Diagram, View, write_bgv};
use tensorhold::{ConvertOptions, DType, Model, Region, Tensor};

/// A region is read this far. The limits bound all tensors together, but not an archive's members.
const MOST_READ: u64 = 64 << 10;

pub(crate) fn model(model: &Model, draws: bool) {
    let _ = format!("{:?} {:?}", model.metadata(), model.summary());
    let _ = model.tensor("weight");
    model.tensors().for_each(|(_, it)| tensor(it));
    model.assets().iter().for_each(|asset| region(asset.region()));
    graph(model);
    if !draws {
        return;
    }
    tensorhold::check(model, &model.tensors().collect::<Vec<_>>(), &|_| ());
    let options = ConvertOptions::new().dtype(DType::F16).restore_names(true);
    for out in ["never-written/", "never-written.npz"] {
        let _ = options.plan(model, out);
    }
    for view in [View::new(), View::new().unfolded()] {
        if let Ok(diagram) = Diagram::new(model, &view) {
            diagram.write_svg(sink()).and(diagram.write_dot(sink())).unwrap();
        }
    }
    let _ = write_bgv(model, Default::default(), sink());
}

pub(crate) fn graph(model: &Model) {
    let Ok(Some(graph)) = model.graph() else { return };
    let inference = tensorhold::shapes::infer(graph);
    inference.values(graph).for_each(|(_, fact)| drop(fact.to_string()));
    inference.errors().iter().for_each(|error| drop(error.to_string()));
}

fn tensor(tensor: &Tensor) {
    region(tensor.region());
    let _ = tensor.to_strings();
    let Ok(whole) = tensor.to_f32() else { return };
    assert_eq!(whole.len(), tensor.len());
    let (start, mut part) = (whole.len() / 3, vec![0.0_f32; whole.len() / 2]);
    tensor.read_into(start, &mut part).expect("the whole could be read");
    assert!(part.iter().zip(&whole[start..]).all(|(a, b)| a.total_cmp(b).is_eq()));
}

/// Reads a region's start, and requires that a part of that is the same when it is read alone.
pub(crate) fn region(region: &Region) {
    let Ok(whole) = region.head(MOST_READ).to_bytes() else { return };
    let (start, mut part) = (whole.len() / 3, vec![0; whole.len() / 2]);
    if region.read_at(start as u64, &mut part).is_ok() {
        assert_eq!(part, whole[start..][..part.len()]);
    }
}
