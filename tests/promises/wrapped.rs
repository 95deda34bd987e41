//! A guest loses its interpreter as well when its input comes in a scope or a box as when it is a bare number.

use crate::measure::assert_none;
use lsm::{Options, Session, Sharing};

/// The interpreter takes the functions on its store.
const LOOPS: &str = r#"
data Value = Number n | Unset
data Expr = Lit n | Var x | Op f a b
data Stmt = Set x e | Seq ss | While c b

eval get (Lit n) s = n
eval get (Var x) s = get s x
eval get (Op f a b) s = f (eval get a s) (eval get b s)

exec get put (Set x e) s = let !v = eval get e s in put s x v
exec get put (Seq ss) s = foldl (\t c -> exec get put c t) s ss
exec get put w@(While c b) s = if eval get c s then exec get put w (exec get put b s) else s

digits = Seq
  [ Set "t" (Lit 0)
  , While (Op (>) (Var "n") (Lit 0)) (Seq
      [ Set "x" (Var "n")
      , While (Op (>) (Var "x") (Lit 0)) (Seq
          [Set "t" (Op (+) (Var "t") (Op mod (Var "x") (Lit 3))), Set "x" (Op div (Var "x") (Lit 3))])
      , Set "n" (Op (-) (Var "n") (Lit 1)) ]) ]

update s x v = \y -> if y == x then v else s y
find s x = case lookup x s of Just (Number n) -> n
replace s x v = case s of { [] -> [(x, Number v)]; b : rest -> if fst b == x then (x, Number v) : rest else b : replace rest x v }
"#;

const CALLS: [&str; 2] = [
    r#"exec id update digits (update (const 0) "n" #) "t""#,
    r#"find (exec find replace digits [("m", Number 1), ("n", Number #)]) "t""#,
];

fn run(definitions: &str, sharing: Sharing) -> (String, u64) {
    let mut options = Options::default();
    options.sharing = sharing;
    let mut session = Session::from_source("wrapped.lz", &format!("{LOOPS}{definitions}"), options).unwrap();
    let shown = session.get("result").and_then(|result| session.show(&result)).unwrap();
    (shown, session.stats().reductions)
}

#[test]
fn an_input_may_come_in_a_store() {
    let shortfall = |call: &str| {
        let wrapped = format!("result = {}", call.replace('#', "(read \"5000\")"));
        let bare = format!("with n = {}\nresult = with (read \"5000\")", call.replace('#', "n"));
        let [(expected, _), (found, wrapped), (_, bare)] =
            [(&bare, Sharing::Lazy), (&wrapped, Sharing::Bounded), (&bare, Sharing::Bounded)].map(|it| run(it.0, it.1));
        assert_eq!(found, expected, "{call}");
        (2 * wrapped > 3 * bare).then(|| format!("{call}: {wrapped} reductions, against {bare}"))
    };
    assert_none(CALLS.into_iter().filter_map(shortfall));
}

#[test]
fn a_wrapping_may_be_cyclic_or_shared_and_hold_any_number() {
    let stores = [
        r#"let store = ("n", Number (read "900")) : ("t", Unset) : ("x", Unset) : store in store"#,
        r#"let { n = Number (read "900"); binding = ("n", n) } in [binding, ("m", n), binding]"#,
        r#"[("big", Number (2 ^ 70)), ("half", Number 0.5), ("n", Number 900), ("bad", error "never needed")]"#,
        r#"[("big", Number (2 ^ 70)), ("half", Number 0.5), ("n", Number 900)]"#,
    ];
    for store in stores {
        let source = format!("after = exec find replace digits ({store})\nresult = (find after \"t\", take 2 after)");
        let [expected, found] = [Sharing::Lazy, Sharing::Bounded].map(|sharing| run(&source, sharing).0);
        assert_eq!(found, expected, "{store}");
    }
}
