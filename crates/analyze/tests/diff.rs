//! Pairing and comparing.

mod support;

use support::uniform;
use tensorhold_analyze::{Comparison, Diff, GoldenRule, Number, Outcome, Tolerance, diff};
use tensorhold_tensor::{DType, Element, Error, Overflow, Tensor};

const LOOSE: Tolerance = Tolerance::Within { absolute: 1e-4, relative: 1e-3 };

fn vector<T: Element>(values: &[T]) -> Tensor {
    Tensor::from_vec(&[values.len()], values.to_vec()).unwrap()
}

fn compare(a: &Tensor, b: &Tensor, tolerance: Tolerance) -> Comparison {
    match diff(&[("x", a)], &[("x", b)], tolerance, &|_| ()).unwrap().pairs.remove(0).outcome {
        Outcome::Compared(comparison) => comparison,
        other => panic!("{other:?}"),
    }
}

fn diff_of<'a>(a: &'a [(String, Tensor)], b: &'a [(String, Tensor)]) -> Diff<'a> {
    let borrowed = |side: &'a [(String, Tensor)]| {
        side.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect::<Vec<_>>()
    };
    diff(&borrowed(a), &borrowed(b), LOOSE, &|_| ()).unwrap()
}

/// Tensor `n` is named `n`, and its copy `copy n`. Copies are in f16, in the other order, every
/// second one transposed, and every third with one value spoiled.
fn assert_finds_partners(
    count: usize,
    shape: [usize; 2],
    value: impl Fn(usize, usize, f64) -> f64,
) {
    let (mut a, mut b) = (Vec::new(), Vec::new());
    for n in 0..count {
        let mut values: Vec<f64> = uniform(n as u64 + 1, shape[0] * shape[1])
            .into_iter()
            .enumerate()
            .map(|(at, noise)| value(n, at, noise))
            .collect();
        a.push((n.to_string(), Tensor::from_vec(&shape, values.clone()).unwrap()));
        if n % 3 == 0 {
            values[n % shape[1]] = [f64::NAN, 500.0][n % 2];
        }
        let copy =
            Tensor::from_vec(&shape, values).unwrap().cast(DType::F16, Overflow::Refuse).unwrap();
        b.push((format!("copy {n}"), copy.permute(&[n % 2, 1 - n % 2]).unwrap()));
    }
    b.reverse();
    let found = diff_of(&a, &b);
    assert_eq!(found.pairs.len(), count);
    for (n, pair) in found.pairs.iter().enumerate() {
        assert_eq!((pair.b.0, pair.transposed.is_some()), (&*format!("copy {n}"), n % 2 == 1));
        assert!(
            matches!(&pair.outcome, Outcome::Compared(it) if it.mismatches == u64::from(n % 3 == 0)),
            "{pair:?}"
        );
    }
}

#[test]
fn partners_are_found_through_renames_transposes_casts_and_spoiled_values() {
    assert_finds_partners(12, [40, 40], |_, _, noise| noise);
    assert_finds_partners(12, [30, 700], |_, _, noise| noise);
}

#[test]
fn tensors_that_look_alike_get_their_closest_partner() {
    assert_finds_partners(40, [12, 32], |_, _, noise| 1.0 + noise / 100.0);
    assert_finds_partners(
        40,
        [50, 64],
        |n, at, noise| if at % 997 == 100 + n { noise } else { 0.0 },
    );
}

#[test]
fn thousands_of_tensors_of_one_shape_are_paired_without_trying_all_pairs() {
    assert_finds_partners(3000, [8, 9], |_, _, noise| noise);
}

#[test]
fn what_has_no_partner_or_another_shape_is_never_the_same() {
    let noise = |name: &str, seed, len| (name.to_owned(), vector(&uniform(seed, len)));
    let (a, b) =
        ([noise("a", 1, 99), noise("both", 2, 4)], [noise("b", 3, 99), noise("both", 2, 5)]);
    let found = diff_of(&a, &b);
    assert_eq!((&found.only_in_a[..], &found.only_in_b[..]), (&["a"][..], &["b"][..]));
    assert!(matches!(found.pairs[0].outcome, Outcome::OtherShape) && !found.is_same());

    let broken = Tensor::unreadable(DType::F32, &[0], Error::malformed("broken"));
    assert!(diff(&[("x", &broken)], &[("x", &broken)], LOOSE, &|_| ()).is_err());
}

#[test]
fn errors_are_measured_and_the_first_mismatches_located() {
    let (a, mut b) = (vec![1.0_f32; 600_000], vec![1.0_f32; 600_000]);
    b[1001] = 2.0;
    b[599_000..].fill(0.25);
    let found = compare(
        &Tensor::from_vec(&[600, 1000], a).unwrap(),
        &Tensor::from_vec(&[600, 1000], b).unwrap(),
        Tolerance::EXACT,
    );
    assert_eq!((found.mismatches, found.max_abs_diff, found.max_rel_diff), (1001, 1.0, 3.0));
    assert_eq!(
        (&found.first[0].index[..], found.first[0].values),
        (&[1, 1][..], Some((Number::Float(1.0), Number::Float(2.0))))
    );
    assert_eq!((found.first.len(), &found.first[1].index[..]), (5, &[599, 0][..]));
}

#[test]
fn no_tolerance_covers_a_nan_an_infinity_or_another_integer() {
    let any = Tolerance::Within { absolute: 1e300, relative: 1e300 };
    let a = vector(&[f32::NAN, f32::INFINITY, 0.0, f32::NAN, 1.0, f32::INFINITY]);
    let b = vector(&[f32::NAN, f32::INFINITY, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY]);
    assert_eq!(
        (compare(&a, &b, any).mismatches, compare(&a, &b, Tolerance::EXACT).mismatches),
        (3, 3)
    );
    assert_eq!(
        compare(&vector(&[1_i64 << 60, 5]), &vector(&[(1_u64 << 60) + 1, 5]), any).mismatches,
        1
    );
    assert_eq!(
        compare(&vector(&[(1_i64 << 53) + 1]), &vector(&[(1_i64 << 53) as f64]), Tolerance::EXACT)
            .mismatches,
        1
    );
    let words = |last| Tensor::from_strings(&[2], ["a", last]).unwrap();
    assert_eq!(compare(&words("b"), &words("c"), any).first[0].index, [1]);
}

#[test]
fn the_golden_rule_has_budgets_for_errors_and_zeros_but_none_for_a_nan() {
    let golden = vector(&[1.0_f32; 2000]);
    let check = |start: &[f32], rule| {
        let output = vector(&[start, &vec![1.0; 2000 - start.len()]].concat());
        let summary = compare(&golden, &output, Tolerance::Golden(rule)).golden.unwrap();
        (summary.passes(), summary.errors, summary.zeros)
    };
    let rule = GoldenRule::new(0.001);
    assert_eq!(check(&[1.0005, 1.5, 0.0], rule), (true, 2, 1));
    assert_eq!(check(&[1.5; 3], rule), (false, 3, 0));
    assert_eq!(check(&[f32::NAN], rule), (false, 1, 0));
    assert_eq!(check(&[0.0, 1.0, 0.0], GoldenRule { max_zeros: 1, ..rule }), (false, 1999, 2));
    assert!(
        !compare(&vector(&[f32::INFINITY]), &vector(&[1.0_f32]), Tolerance::Golden(rule)).agrees()
    );
}

/// Vectors, and their copies in f16 in the other order.
fn with_halves(vectors: impl Iterator<Item = Vec<f64>>) -> [Vec<(String, Tensor)>; 2] {
    let a: Vec<_> = vectors.enumerate().map(|(n, it)| (n.to_string(), vector(&it))).collect();
    let copy = |(name, tensor): &(String, Tensor)| {
        (format!("copy {name}"), tensor.cast(DType::F16, Overflow::Refuse).unwrap())
    };
    let b = a.iter().rev().map(copy).collect();
    [a, b]
}

#[test]
fn thousands_of_weights_that_barely_differ_find_their_own_copies() {
    let near_one = |n| uniform(n, 96).into_iter().map(|it| 1.0 + 2e-3 * it).collect();
    let [a, b] = with_halves((1..=2000).map(near_one));
    let found = diff_of(&a, &b);
    assert!(found.is_same());
    assert!(found.pairs.iter().all(|pair| pair.b.0 == format!("copy {}", pair.a.0)));
}

#[test]
fn thousands_of_equal_tensors_all_find_a_partner_through_a_cast() {
    for value in [0.1, 0.3] {
        let [a, b] = with_halves((0..2000).map(|_| vec![value; 8]));
        assert!(diff_of(&a, &b).is_same());
    }
}

#[test]
fn mismatches_of_views_have_the_indices_of_the_views() {
    let mut spoiled = vec![0.0_f32; 24];
    (spoiled[1], spoiled[12]) = (1.0, 2.0);
    let view = |values| Tensor::from_vec(&[2, 3, 4], values).unwrap().permute(&[2, 0, 1]).unwrap();
    let (a, b) = (view(vec![0.0; 24]), view(spoiled));
    let packed = Tensor::from_vec(b.shape(), b.to_f32().unwrap()).unwrap();
    for b in [b, packed] {
        let found = compare(&a, &b, Tolerance::EXACT).first.into_iter().map(|it| it.index);
        assert_eq!(Vec::from_iter(found), [[0, 1, 0], [1, 0, 0]]);
    }
}
