//! From a file, an index or a folder to a model.

use tensorhold_archive::{ShardIndex, WeightsFormat, companion_files};
use tensorhold_model::{Asset, Format, Model, ModelBuilder};
use tensorhold_tensor::{Error, ErrorKind, Input, Region, Result, ResultExt};

use crate::file::{self, Texts};

/// Lists a safetensors file, the shards that an index names, or the weights of a Hugging Face folder.
///
/// For an index or a folder, the other files there, such as the config and the tokenizer, are
/// assets. See the [crate] docs for an example.
pub fn read(input: &Input) -> Result<Model> {
    let read = || {
        let file = input.file().cloned().map_or_else(|| weights_of_folder(input), Ok)?;
        let is_index = ShardIndex::is_index(&file)?;
        let mut model = ModelBuilder::new(Format::Safetensors, input);
        let metadata = match is_index {
            true => shards(input, &file, &mut model),
            false => file::read(&file, input.limits(), |name, tensor| {
                model.tensor(name, tensor).map(drop)
            }),
        };
        metadata
            .in_file(file.name())?
            .into_iter()
            .for_each(|(key, text)| model.metadata(key, text));
        if is_index || input.file().is_none() {
            companion_files(input.folder())?
                .into_iter()
                .for_each(|(name, bytes)| model.asset(Asset::new(name, bytes)));
        }
        Ok::<_, Error>(model.finish())
    };
    read().in_file(input.name())
}

fn weights_of_folder(input: &Input) -> Result<Region> {
    let weights = WeightsFormat::Safetensors.find_in(&**input.folder())?;
    input.folder().open(
        &weights
            .ok_or_else(|| ErrorKind::NotAModel("this folder holds no safetensors file".into()))?
            .path,
    )
}

fn shards(input: &Input, index: &Region, model: &mut ModelBuilder) -> Result<Texts> {
    let (mut metadata, mut count) = (Texts::new(), 0);
    let tensors = ShardIndex::read(index, input.limits())?.read_shards(
        &**input.folder(),
        |path, shard| {
            let mut tensors = Vec::new();
            metadata.extend(file::read(shard, input.limits(), |name, tensor| {
                tensors.push((name.to_owned(), tensor.in_member(path)));
                Ok(())
            })?);
            count += 1;
            Ok(tensors)
        },
        |fault| input.options().tolerate(fault).map(Ok),
    )?;
    tensors.into_iter().try_for_each(|(name, tensor)| model.tensor(&name, tensor).map(drop))?;
    model.summarize("shards", count);
    Ok(metadata)
}
