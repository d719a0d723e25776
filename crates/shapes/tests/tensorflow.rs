//! TensorFlow's rules, one operator at a time.

use tensorhold_shapes::{NotationError, Operator};

type Checked = Result<(), NotationError>;

fn op(op_type: &str) -> Operator {
    Operator::tensorflow(op_type)
}

#[test]
fn candidate_samplers() -> Checked {
    for kind in
        ["All", "FixedUnigram", "LearnedUnigram", "LogUniform", "ThreadUnsafeUnigram", "Uniform"]
    {
        let bare = op(&format!("{kind}CandidateSampler"));
        let sampler = bare.clone().int("num_sampled", 5).int("num_true", 10);
        sampler.check("?", "[5];[?,10];[5]")?;
        sampler.check("[?,?]", "[5];[d0_0,10];[5]")?;
        sampler.check("[8,9]", "[5];[d0_0,10];[5]")?;
        sampler.check_error("[1]", "Shape must be rank 2 but is rank 1")?;
        bare.check_error("[8,9]", "`num_sampled` is missing")?;
        bare.int("num_sampled", 5).int("num_true", 0).check_error("[8,9]", "at least 1")?;
    }
    Ok(())
}

#[test]
fn accidental_hits() -> Checked {
    let hits = op("ComputeAccidentalHits").int("num_true", 10);
    for inputs in ["?;?", "[?,?];?", "[?,10];?", "[5,?];?"] {
        hits.check(inputs, "[?];[?];[?]")?;
    }
    hits.check_error("[1];?", "Shape must be rank 2 but is rank 1")?;
    hits.check_error("[?,11];?", "Dimension must be 10 but is 11")?;
    hits.check_error("[5,10];[7,1]", "Shape must be rank 1 but is rank 2")
}

#[test]
fn the_notation_tells_a_passed_dimension_from_a_new_one() -> Checked {
    let sampler = op("AllCandidateSampler").int("num_sampled", 8).int("num_true", 10);
    sampler.check("[8,9]", "[8];[d0_1|d0_0,10];[8]")?;
    assert!(sampler.check("[8,9]", "[8];[8,10];[8]").is_err());
    assert!(sampler.check("[8,9]", "[d0_0];[d0_0,10];[8]").is_err());
    assert!(sampler.check("[?,?]", "[8];[?,10];[8]").is_err());
    assert!(sampler.check("[8,9]", "[8];[d0_0,10]").is_err());
    op("Relu").check("[3]", "in0")?;
    op("Relu").check("?", "in0")?;
    op("AddV2").check("[];[2]", "in0|in1")?;
    assert!(op("Relu").check("[3]", "[d0_0]").is_err());
    assert!(matches!(op("Relu").infer("[3"), Err(NotationError::Syntax(_))));
    Ok(())
}

#[test]
fn strided_slices() -> Checked {
    let slice = || op("StridedSlice");
    slice().int("shrink_axis_mask", 1).check("[4,n];=[-1];=[0];=[1]", "[d0_1]")?;
    slice()
        .int("ellipsis_mask", 1)
        .int("new_axis_mask", 2)
        .check("[a,b];=[0,0];=[0,0];=[1,1]", "[d0_0,d0_1,1]")?;
    slice().int("begin_mask", 1).int("end_mask", 1).check("[n];=[0];=[0];=[-2]", "[(n + 1)//2]")?;
    slice().int("end_mask", 1).check("[4];=[-9];=[0];=[-1]", "[0]")?;
    slice().int("shrink_axis_mask", 1).check_error("[4];=[4];=[5];=[1]", "out of range")
}

#[test]
fn layers() -> Checked {
    let strided = |name, padding| op(name).ints("strides", &[1, 2, 2, 1]).text("padding", padding);
    strided("Conv2D", "SAME").check("[?,h,9,3];[3,3,3,8]", "[d0_0,(h + 1)//2,5,d1_3]")?;
    strided("DepthwiseConv2dNative", "VALID").check("[1,9,8,3];[3,3,3,2]", "[d0_0,4,3,6]")?;
    strided("MaxPool", "VALID")
        .ints("ksize", &[1, 2, 2, 1])
        .check("[1,h,7,3]", "[d0_0,h//2,3,d0_3]")?;
    op("FusedBatchNormV3").check(
        "[2,4,4,?];[3];[3];[3];[3]",
        "[d0_0,d0_1,d0_2,d1_0];[d1_0];[d1_0];[d1_0];[d1_0];?",
    )?;
    op("BiasAdd")
        .text("data_format", "NCHW")
        .check_error("[1,3,4,4];[4]", "must be equal, but are 3 and 4")
}

#[test]
fn arrays() -> Checked {
    op("ConcatV2").check("[a,2];[a,3];=-1", "[d0_0,5]")?;
    op("Split").int("num_split", 2).check("=1;[a,6]", "[d1_0,3];[d1_0,3]")?;
    op("SplitV").int("num_split", 2).check("[n];=[2,-1];=0", "[2];[n - 2]")?;
    op("Slice").check("[n,4];=[1,0];=[-1,2]", "[n - 1,2]")?;
    op("GatherV2").int("batch_dims", 1).check("[b,9,4];[b,k];=1", "[d0_0,d1_1,d0_2]")?;
    op("Pack").int("axis", 1).check("[a];?;[a]", "[d0_0,3]")?;
    op("Mean").check("[a,b,c];=[0,-1]", "[d0_1]")?;
    op("NoOp").check("", "")
}
