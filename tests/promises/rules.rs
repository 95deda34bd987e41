//! `{-# RULES #-}`. Some rules here are false on purpose, so that a result shows whether they fired.

use crate::measure::{assert_none, evaluate, session, shown};
use lsm::Sharing;

const MAP_MAP: &str = r#"{-# RULES "map/map" forall f g xs. map f (map g xs) = map (f . g) xs #-}"#;

/// `reverse` keeps the loop that reads the list apart from those that make it.
const PIPELINES: &str = "
import Lsm (specialize)
data Stages = Stages { first :: [Int] -> [Int], second :: [Int] -> [Int] }
onePass xs = map (\\x -> x * 2 + 1) xs
direct xs = map (+ 1) (map (* 2) xs)
composed = map (+ 1) . map (* 2)
double xs = map (* 2) xs
increment xs = map (+ 1) xs
named xs = increment (double xs)
bound xs = let doubled = map (* 2) xs in map (+ 1) doubled
listed xs = foldr ($) xs [map (+ 1), map (* 2)]
recorded xs = let stages = Stages double increment in second stages (first stages xs)
total pipeline n = sum (reverse (specialize pipeline [1 .. n]))
";

const STYLES: [&str; 6] = ["direct", "composed", "named", "bound", "listed", "recorded"];

/// The bytes that one more element takes.
fn element_bytes(rules: &str, pipeline: &str) -> u64 {
    let [small, large] = [20_000_u64, 60_000].map(|n| {
        let (value, stats) =
            evaluate(&format!("{PIPELINES}{rules}"), &format!("total {pipeline} {n}"), Sharing::Bounded);
        assert_eq!(value, (n * (n + 2)).to_string());
        stats.allocated_bytes
    });
    (large - small) / 40_000
}

#[test]
fn two_maps_are_one_pass_however_they_are_abstracted() {
    let one_pass = element_bytes("", "onePass");
    assert_none(STYLES.into_iter().flat_map(|style| [(style, ""), (style, MAP_MAP)]).filter_map(|(style, rules)| {
        let bytes = element_bytes(rules, style);
        (bytes > one_pass).then(|| format!("{style} {rules}: {bytes} bytes; one pass takes {one_pass}"))
    }));
}

#[test]
fn a_rule_fires_however_its_calls_are_abstracted() {
    let source = format!(r#"{PIPELINES}{{-# RULES "false" forall f g xs. map f (map g xs) = [7] #-}}"#);
    for style in STYLES {
        assert_eq!(evaluate(&source, &format!("total {style} 100"), Sharing::Bounded).0, "7", "{style}");
    }
}

const MARKED: &str = r#"
import Lsm (specialize)
{-# RULES "marked" forall x. outer (inner x) = -1 #-}
inner n = if n <= 0 then 0 else 2 + inner (n - 1)
outer n = if n <= 0 then 0 else 3 + outer (n - 1)
alone = specialize (\x -> outer (inner x))
shared = specialize (\x -> let y = inner x in outer y + y)
"#;

#[test]
fn a_shared_inner_call_is_not_rewritten() {
    assert_eq!(evaluate(MARKED, "(alone 5, shared 5)", Sharing::Bounded).0, "(-1,40)");
}

#[test]
fn call_by_need_ignores_rules() {
    assert_eq!(evaluate(MARKED, "alone 5", Sharing::Lazy).0, "30");
}

#[test]
fn a_rule_that_loops_is_cut_off() {
    let source = r#"
import Lsm (specialize)
{-# RULES "commute" forall a b. add a b = add b a #-}
add a b = if a == 0 then b else add (a - 1) (b + 1)
plus = specialize (\a b -> add a b)
"#;
    let mut session = session(source, Sharing::Bounded);
    session.start_explanation();
    assert_eq!(shown(&mut session, "plus 30 12"), "42");
    assert!(session.stats().reductions < 100_000, "{} reductions", session.stats().reductions);
    assert!(session.finish_explanation().contains("\"commute\""));
}

#[test]
fn an_explanation_lists_the_rules_that_fired() {
    let mut session = session(&format!("{MARKED}{MAP_MAP}"), Sharing::Bounded);
    session.start_explanation();
    assert_eq!(shown(&mut session, "alone 5"), "-1");
    let report = session.finish_explanation();
    assert!(report.contains("1 × \"marked\"") && !report.contains("map/map"), "{report}");
}
