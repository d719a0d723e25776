use proptest::prelude::*;

use super::Dim;

fn dim(text: &str) -> Dim {
    text.parse().unwrap()
}

#[test]
fn equal_formulas_compare_equal() {
    for (left, right) in [
        ("(batch*seq*384)//(batch*seq)", "384"),
        ("(a + b)*(a - b)", "a*a - b*b"),
        ("(12*b*(past + seq))//(3*past + 3*seq)", "4*b"),
        ("(a*c)//(b*c)", "a//b"),
        ("((h + 1)//2 + 1)//2", "(h + 3)//4"),
        ("(2*h + 1)//4", "h//2"),
        ("-(-h//2)", "(h + 1)//2"),
        ("h + (7 - h%7)%7", "7*((h + 6)//7)"),
        ("min(a, min(b, a))", "min(b, a)"),
        ("min(2*a + 1, 2*b + 1)", "2*min(a, b) + 1"),
        ("max(a, a + b)", "a + b"),
        ("min(a//2, a)", "a//2"),
        ("max(min(a, 512), a)", "a"),
        ("min(a, 3)//4", "0"),
    ] {
        assert_eq!(dim(left), dim(right), "{left}");
    }
}

#[test]
fn prints_python() {
    for text in [
        "2*seq + 1",
        "(h + 1)//2",
        "min(a, 512)",
        "512 - a",
        "-(a//2)",
        "2*a*(b//3)",
        "a//(2*b)",
        "?1 + 1",
    ] {
        assert_eq!(dim(text).to_string(), text);
    }
}

#[test]
fn odd_names_stay_one_symbol() {
    assert_eq!((Dim::symbol("past + 1") * 2).to_string(), "2*(past + 1)");
    for name in ["batch size", "3", "?1", "it's \\", "", "(a)"] {
        let doubled = Dim::symbol(name) * 2;
        assert_eq!(dim(&doubled.to_string()), doubled);
    }
}

#[test]
fn what_cannot_be_computed_is_a_fresh_unknown() {
    let sum = |prefix: &str| {
        (0..20).fold(Dim::from(0), |sum, i| sum + Dim::symbol(&format!("{prefix}{i}")))
    };
    assert_eq!(sum("a").checked_mul(&sum("b")), None);
    assert_ne!(sum("a") * sum("b"), sum("a") * sum("b"));
    assert!(!(Dim::from(i64::MAX) + 1).is_resolved());
    assert!(!Dim::from(i64::MIN).div_floor(-1).is_resolved());
    assert!(!Dim::from(1).div_floor(0).min(0).is_resolved());
}

#[test]
fn refuses_bad_text() {
    for text in ["", "a +", "(a", "a b", "1//0", "'a", "99999999999999999999", &"(".repeat(100_000)]
    {
        assert!(text.parse::<Dim>().is_err());
    }
}

#[test]
fn is_two_words() {
    assert_eq!(size_of::<Option<Dim>>(), 16);
}

/// A formula, beside its value by plain arithmetic at `sizes`. Either is `None` where it is undefined.
fn formulas(
    sizes: [i64; 3],
    numbers: BoxedStrategy<i64>,
) -> impl Strategy<Value = (Option<Dim>, Option<i64>)> {
    let leaf = prop_oneof![
        numbers.prop_map(|number| (Some(Dim::from(number)), Some(number))),
        (0..3usize).prop_map(move |i| (Some(Dim::symbol(["a", "b", "c"][i])), Some(sizes[i]))),
    ];
    leaf.prop_recursive(5, 32, 2, |inner| {
        (0..7usize, inner.clone(), inner).prop_map(|(operator, (a, x), (b, y))| {
            fn floor(x: i64, y: i64) -> Option<i64> {
                Some(x.checked_div(y)? - i64::from(x % y != 0 && (x < 0) != (y < 0)))
            }
            let symbolic = [
                Dim::checked_add,
                Dim::checked_sub,
                Dim::checked_mul,
                Dim::checked_div_floor,
                Dim::checked_mod_floor,
                Dim::checked_min,
                Dim::checked_max,
            ];
            let plain = [
                i64::checked_add,
                i64::checked_sub,
                i64::checked_mul,
                floor,
                |x: i64, y| x.checked_sub(floor(x, y)?.checked_mul(y)?),
                |x: i64, y| Some(x.min(y)),
                |x: i64, y| Some(x.max(y)),
            ];
            (
                a.zip(b).and_then(|(a, b)| symbolic[operator](&a, &b)),
                x.zip(y).and_then(|(x, y)| plain[operator](x, y)),
            )
        })
    })
}

fn evaluate(dim: &Dim, sizes: [i64; 3]) -> Option<i64> {
    dim.evaluate(|name| Some(sizes[usize::from(name.as_bytes()[0] - b'a')]))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn simplifying_keeps_values_and_proofs_hold(
        (sizes, left, right) in [0..12i64, 0..3, 0..40].prop_flat_map(|sizes| {
            (Just(sizes), formulas(sizes, (-4..9i64).boxed()), formulas(sizes, (-4..9i64).boxed()))
        })
    ) {
        if let ((Some(a), Some(x)), (Some(b), Some(y))) = (left, right) {
            prop_assert_eq!(evaluate(&a, sizes), Some(x));
            prop_assert_eq!(evaluate(&dim(&a.to_string()), sizes), Some(x));
            prop_assert!(a.lower_bound().is_none_or(|low| low <= x) && a.upper_bound().is_none_or(|high| x <= high));
            prop_assert!(!a.is_at_most(&b) || x <= y);
            prop_assert!(!a.differs_from(&b) || x != y);
            prop_assert_eq!(a.checked_add(&b), b.checked_add(&a));
            prop_assert_eq!(a.checked_mul(&b), b.checked_mul(&a));
        }
    }

    #[test]
    fn huge_numbers_give_the_right_value_or_none(
        formula in formulas([3, 0, 7], prop::sample::select(vec![i64::MIN, i64::MAX, 1 << 62, -1, 2]).boxed())
    ) {
        if let (Some(a), Some(x)) = formula {
            prop_assert!(evaluate(&a, [3, 0, 7]).is_none_or(|value| value == x));
        }
    }
}
