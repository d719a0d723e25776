//! Candidate sampling.

use tensorhold_model::Dim;

use crate::error::ensure;
use crate::rules::Outputs;
use crate::{Context, Fact};

/// As in TensorFlow, the input's second dimension is not compared with `num_true`.
pub fn candidates(cx: &Context) -> Outputs {
    let (sampled, truths) = (cx.count("num_sampled")?, cx.count("num_true")?);
    let [batch, _] = cx.ranked(0)?;
    let candidates = Fact::from([Dim::from(sampled)]);
    Ok(vec![candidates.clone(), [batch, truths.into()].into(), candidates])
}

pub fn accidental_hits(cx: &Context) -> Outputs {
    let expected = cx.required("num_true", Context::int)?;
    let [_, truths] = cx.ranked(0)?;
    ensure!(!truths.differs_from(&expected.into()), "Dimension must be {expected} but is {truths}");
    cx.ranked::<1>(1)?;
    Ok(vec![[Dim::unknown()].into(); 3])
}
