//! The folders of a model that is saved as one checkpoint for each rank.

use crate::Config;

/// A rank's place among those that split each tensor, and among those that split the layers.
#[derive(Clone, Copy)]
pub(crate) struct Rank {
    tensor: u64,
    pipeline: Option<u64>,
}

impl Rank {
    pub fn parse(folder: &str) -> Option<Self> {
        if let Some(tensor) = folder.strip_prefix("mp_rank_") {
            return Some(Self { tensor: tensor.parse().ok()?, pipeline: None });
        }
        let (tensor, pipeline) = folder.strip_prefix("tp_rank_")?.split_once("_pp_rank_")?;
        Some(Self { tensor: tensor.parse().ok()?, pipeline: Some(pipeline.parse().ok()?) })
    }

    fn folder(self) -> String {
        match self {
            Self { tensor, pipeline: None } => format!("mp_rank_{tensor:02}"),
            Self { tensor, pipeline: Some(stage) } => {
                format!("tp_rank_{tensor:02}_pp_rank_{stage:03}")
            }
        }
    }
}

/// Every folder that there should be, going by those that are there and by the config, so that a
/// lost rank is an error.
pub(crate) fn folders(
    present: &[Rank],
    config: Option<&Config>,
) -> impl Iterator<Item = String> + use<> {
    let last =
        |key| config.and_then(|config| config.get(key)?.as_u64()?.checked_sub(1)).unwrap_or(0);
    let last_tensor =
        present.iter().map(|rank| rank.tensor).fold(last("tensor_model_parallel_size"), u64::max);
    let last_stage = present.iter().filter_map(|rank| rank.pipeline).max();
    let last_stage = last_stage.map(|stage| stage.max(last("pipeline_model_parallel_size")));
    (0..=last_tensor).flat_map(move |tensor| {
        (0..=last_stage.unwrap_or(0))
            .map(move |stage| Rank { tensor, pipeline: last_stage.and(Some(stage)) }.folder())
    })
}
