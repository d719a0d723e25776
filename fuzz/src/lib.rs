//! What each fuzz target does with its input. Any error is fine; a panic, a hang or a large allocation is not.

pub mod case;
mod containers;
mod exercise;
pub mod graph;

use case::Case;
use tensorhold::render::{Diagram, View};
use tensorhold_archive::{Archive, all_files};
use tensorhold_model::{Format, Model, ModelBuilder};
use tensorhold_tensor::{Folder, Input, Result};

/// Opens a [`Case`] with one format's reader, and uses all of the model.
pub fn reader(data: &[u8], read: fn(&Input) -> Result<Model>) {
    let case = Case::parse(data);
    match read(&case.input()) {
        Ok(model) => exercise::model(&model, case.draws()),
        Err(error) => drop(error.to_string()),
    }
}

/// Tells the format of a [`Case`].
pub fn detect(data: &[u8]) {
    let _ = tensorhold_detect::identify(Case::parse(data).input()).map_err(|it| it.to_string());
}

/// Reads a bare pickle, whatever its first bytes, as the heart of a PyTorch zip. A [`Case`]'s
/// further files are the zip's other members.
pub fn pickle(data: &[u8]) {
    let case = Case::parse(data).zipped("data.pkl");
    if let Ok(model) = tensorhold_pytorch::read(&case.input()) {
        exercise::model(&model, case.draws());
    }
}

/// Lists a [`Case`]'s file as an archive, and reads each member.
pub fn archive(data: &[u8]) {
    let input = Case::parse(data).input();
    let Some(file) = input.file() else { return };
    for read in [Archive::read, Archive::read_keyed_zip] {
        let Ok(archive) = read(file, input.options()) else { continue };
        for (name, member) in archive.members() {
            exercise::region(archive.get_verified(name).unwrap_or(member));
        }
        let folder: std::sync::Arc<dyn Folder> = std::sync::Arc::new(archive);
        let _ = all_files(&folder, input.limits(), |_| true);
    }
}

/// Infers the shapes of the [graph] that the input spells, and for some inputs draws it.
pub fn shapes(data: &[u8]) {
    let (mut model, bytes) = (ModelBuilder::in_memory(Format::Onnx), data.to_vec());
    model.graph(move |_| graph::spelled_by(&bytes));
    let model = model.finish();
    exercise::graph(&model);
    if data.len().is_multiple_of(8) {
        let _ = Diagram::new(&model, &View::new()).map(|it| it.write_svg(std::io::sink()));
    }
}
