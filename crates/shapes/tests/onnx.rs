//! ONNX's rules, one operator at a time.

use tensorhold_shapes::{NotationError, Operator};

type Checked = Result<(), NotationError>;

fn op(op_type: &str) -> Operator {
    Operator::onnx(op_type)
}

#[test]
fn a_broadcast_allows_for_either_size_being_one_or_zero() -> Checked {
    op("Add").check("[a,1];[3]", "[d0_0,d1_0]")?;
    op("Add").check("[a];[4]", "[d1_0]")?;
    op("Add").check("[a];[b]", "[max(a, b)*min(a, b, 1)]")?;
    op("Add").check("[a + 1];[b + 1]", "[max(a, b) + 1]")?;
    op("Add").check("[seq];[min(seq, 512)]", "[d0_0]")?;
    op("Add").check("[a];[2*b]", "[d1_0]")?;
    op("Add").check("[?];[?]", "[?]")?;
    op("Add").opset(6).int("broadcast", 1).int("axis", 0).check("[2,3];[2]", "in0")?;
    op("Add").check_error("[2];[3]", "2 and 3 do not broadcast")
}

#[test]
fn a_slice_counts_what_python_counts() -> Checked {
    let bounds = [i64::MIN + 1, -7, -3, -1, 0, 1, 2, 6, i64::MAX - 1];
    for (start, end) in bounds.iter().flat_map(|&start| bounds.map(|end| (start, end))) {
        for step in [-2i64, -1, 1, 3] {
            let inputs = |size: &str| format!("[{size}];=[{start}];=[{end}];=[0];=[{step}]");
            let count = |size: &str| -> Result<tensorhold_model::Dim, NotationError> {
                Ok(op("Slice")
                    .infer(&inputs(size))?
                    .replace("d0_0", size)
                    .trim_matches(['[', ']'])
                    .parse()
                    .unwrap())
            };
            let formula = count("n")?;
            for n in 0..9 {
                let place = |bound: i64, low: i64, high: i64| {
                    (bound + if bound < 0 { n } else { 0 }).max(low).min(high)
                };
                let taken = match step {
                    1.. => (place(start, 0, n)..place(end, 0, n)).step_by(step as usize).count(),
                    _ => (place(end, -1, n - 1)..place(start, 0, n - 1))
                        .step_by(-step as usize)
                        .count(),
                } as i64;
                assert_eq!(formula.evaluate(|_| Some(n)), Some(taken), "{} at {n}", inputs("n"));
                assert_eq!(count(&n.to_string())?, taken, "{} at {n}", inputs("n"));
            }
        }
    }
    op("Slice").check("[512,d];=[0];=[seq]", "[min(seq, 512),d0_1]")?;
    op("Slice").check("[512,d];=[0];=[?]", "[?,d0_1]")
}

#[test]
fn reshaping() -> Checked {
    op("Reshape").check("[b,s,384];=[b,s,-1,32]", "[d0_0,d0_1,12,32]")?;
    op("Reshape").check("[b,s,384];=[?,384]", "[b*s,384]")?;
    op("Reshape").check("[b,s,384];=[?,?,384]", "[?,?,384]")?;
    op("Reshape").int("allowzero", 1).check("[0,3];=[5,0]", "[5,0]")?;
    op("Reshape").check_error("[2,3];=[4,-1]", "cannot reshape 6 elements")?;
    op("Reshape").check_error("[b,6];=[b,5]", "cannot reshape")?;
    op("Reshape").check_error("[2,3];=[-1,-1]", "more than one -1")?;
    op("Squeeze").check("[1,n]", "?")?;
    op("Squeeze").check("[1,n + 2]", "[d0_1]")?;
    op("Unsqueeze").opset(11).ints("axes", &[-1, 0]).check("[n]", "[1,d0_0,1]")
}

#[test]
fn a_computed_target_that_may_come_to_zero_or_minus_one_is_not_taken_for_a_size() -> Checked {
    op("Reshape").check("[4,6];=[n - 1,-1]", "[?,?]")?;
    op("Reshape").check("[2,6];=[n - 2,6]", "[d0_0,6]")?;
    op("Reshape").check("[n,14];=[n//7,7,-1]", "[?,7,?]")?;
    op("Reshape").check("[h,w];=[h//7,7,w//7,7]", "[h//7,7,w//7,7]")?;
    op("Reshape").check("[h//2,w//2,8];=[(h//2)*(w//2),-1]", "[(h//2)*(w//2),8]")
}

#[test]
fn windows() -> Checked {
    op("Conv")
        .ints("strides", &[2])
        .ints("pads", &[1, 1])
        .check("[b,3,n];[8,3,3]", "[d0_0,d1_0,(n + 1)//2]")?;
    op("Conv").check_error("[b,4,n];[8,3,3]", "4 and 3")?;
    op("Conv").ints("strides", &[0]).check_error("[b,3,n];[8,3,3]", "stride must be at least 1")?;
    op("ConvTranspose")
        .ints("strides", &[8])
        .ints("pads", &[4, 4])
        .check("[b,4,n];[4,2,16]", "[d0_0,d1_1,8*n]")?;
    let pool = op("MaxPool").ints("kernel_shape", &[2]).ints("strides", &[2]);
    pool.clone().int("ceil_mode", 1).check("[b,c,n]", "[d0_0,d0_1,(n + 1)//2]")?;
    pool.check("[b,c,1]", "[d0_0,d0_1,?]")?;
    let wide = |size| op("MaxPool").ints("kernel_shape", &[size]).ints("strides", &[2]);
    wide(4).check("[b,c,1]", "[d0_0,d0_1,?]")?;
    wide(5).check_error("[b,c,1]", "does not fit")
}

#[test]
fn a_scale_gives_a_formula_only_where_floats_are_exact() -> Checked {
    op("Resize").check("[b,h,w];-;=[1.0,1.5,0.5]", "[d0_0,3*h//2,w//2]")?;
    op("Resize").check("[h,10];-;=[0.7,0.7]", "[?,7]")
}

#[test]
fn products_and_attention() -> Checked {
    op("MatMul").check("[b,1,m,k];[h,k,n]", "[d0_0,d1_0,d0_2,d1_2]")?;
    op("Einsum").text("equation", "...ij,jk").check("[b,m,k];[k,n]", "[d0_0,d0_1,d1_1]")?;
    let microsoft = |name| op(name).domain("com.microsoft").int("num_heads", 4);
    microsoft("MatMulNBits").int("K", 64).int("N", 8).check("[b,s,64];?;?", "[d0_0,d0_1,8]")?;
    microsoft("Attention")
        .outputs(2)
        .check("[b,s,32];[32,96];[96];-;[2,b,4,p,8]", "[b,s,32];[d4_0,b,d4_2,p + s,d4_4]")?;
    microsoft("GroupQueryAttention")
        .int("kv_num_heads", 2)
        .outputs(2)
        .check("[b,s,64];-;-;[b,2,p,8];[b,2,p,8];[b];=p + s", "[b,s,32];[b,2,p + s,d3_3]")
}

#[test]
fn malformed_nodes_are_errors() -> Checked {
    op("Concat").check_error("[2];[3]", "attribute `axis` is missing")?;
    op("Concat").int("axis", 1).check_error("[2];[3]", "axis 1 is out of range for rank 1")?;
    op("Softmax").int("axis", i64::MIN).check_error("[2]", "out of range")?;
    op("Transpose").ints("perm", &[0, 0]).check_error("[2,3]", "named twice")?;
    op("Gather").check_error("[3];=3", "index 3 is out of range")?;
    op("Pad").check_error("[3];=[-2,-2]", "[-1]")?;
    op("Add").check_error("[3]", "input 1 is missing")
}
