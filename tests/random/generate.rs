//! Random programs, well typed by construction. Each rule is an S-expression with typed blanks:
//!
//! - `?T` is any term of type `T`, and `?T[x=A,y=B]` one that may also use `x` and `y`;
//! - `!T` is a term that uses no reference or action from outside;
//! - `$x` is a variable, renamed at each use of the rule;
//! - `#name` is a blank that `Generator::special` fills.
//!
//! A type is written in prefix form: `I`nteger, `N`umber (an integer or a double), `B`ool, `M`aybe, `L`ist, infinite
//! `S`tream, `T`ree, `P`air, `F`unction, `A`ction, `R`eference, `V`ector.
//! `r` is the type wanted, `x` and `y` are its arguments, `a` and `b` are random
//! types, and `e` is a random type that `==` can take. So `FaLr` is a function from `a` to lists of `r`.

use crate::random::Random;
use crate::term::Term;

/// A term of no size may still be a call, whose arguments may be calls. Past this many names, that stops.
const MAX_NAMES: usize = 800;

const LIBRARY: &str = include_str!("library.sexp");

/// Rules for any type.
const GENERAL: &[&str] = &[
    "(if ?B ?r ?r)",
    "(if (> ?I #late) ?r ?r)",
    "(let ($v ?a) ?r[v=a])",
    "(let ($v ?I) ?r[v=I])",
    "(let ($f ?Far) (if ?B ($f ?a) ($f ?a)))",
    "(let ($f ?FIFar) (let ($g ($f ?I)) ?r[g=Far,f=FIFar]))",
    "(?Far ?a)",
    "(?FaFbr ?a ?b)",
    "((specialize ?FIr) ?I)",
    "(dynamic ?r)",
    "(seq ?a ?r)",
    "(let ($v ?a) (seq $v ?r[v=a]))",
    "(case (mod ?I 4) (0 ?r) (1 ?r) ($n ?r[n=I]))",
    "(case (compare ?e ?e) (LT ?r) (EQ ?r) (GT ?r))",
    "(case ?Ma (Nothing ?r) ((Just $v) ?r[v=a]))",
    "(case ?Pab ((Pair $u $v) ?r[u=a,v=b]))",
    "(case ?Pab ((~ (Pair $u $v)) ?r[u=a,v=b]))",
    "(case ?La (Nil ?r) ((Cons $h $t) ?r[h=a,t=La]))",
    "(case ?LI ((Cons 0 _) ?r) ((Cons $u (Cons $v $t)) ?r[u=I,v=I,t=LI]) (_ ?r))",
    "(case ?PMaB ((Pair (Just $v) True) ?r[v=a]) ((Pair _ False) ?r) ($p ?r[p=PMaB]))",
    "(case ?Ta (Leaf ?r) ((Node Leaf $v _) ?r[v=a]) ((Node $l $v $t) ?r[l=Ta,v=a,t=Ta]))",
    "(case ?Sa ((~ (Cons $h $t)) ?r[h=a,t=Sa]))",
    "(item #count ?Sr)",
    "(foldRight ?FaFrr ?r ?La)",
    "(foldLeft ?FrFar ?r ?La)",
    "(foldTree ?FrFaFrr ?r ?Ta)",
    "(power #count ?Frr ?r)",
    // Failure and divergence that nothing demands, and a failure that few inputs reach.
    "((fn ($u $v) $v) #bottom ?r)",
    "(case (Pair ?r #bottom) ((Pair $u _) $u))",
    "(let ($n ?I) ($v #bottom) (if (== (mod $n 2) 2) $v ?r[n=I]))",
    "(if (== ?I #late) #failure ?r)",
    // Loops and recursion.
    "(let ($go (fn ($n $v) (if (<= $n 0) $v ($go (- $n 1) ?r[n=I,v=r])))) ($go #count ?r))",
    "(let ($m #count) ($go (fn ($n $u $v) (if (>= $n $m) ?r[u=a,v=r]
       (seq $u (seq $v ($go (+ $n 1) ?a[n=I,v=r,u=a] ?r[n=I,u=a,v=r])))))) ($go 0 ?a ?r))",
    "(let ($go (fn ($n $u $v) (if (<= $n 0) $u (if ?B[n=I] ($go (- $n 1) $v $u) ($go (- $n 2) ?r[n=I,v=r,u=r] $v)))))
       ($go #count ?r ?r))",
    "(let ($go (fn ($n $u) (if (<= $n 0) ?r[u=a] (let ($v ($go (- $n 1) ?a[n=I,u=a])) ?r[n=I,u=a,v=r])))) ($go #count ?a))",
    "(let ($go (fn ($n) (if (< $n 2) ?r[n=I] (let ($u ($go (- $n 1))) ($v ($go (- $n 2))) ?r[u=r,v=r])))) ($go (mod ?I 7)))",
    "(let ($f (fn ($n $u) (if (<= $n 0) ?r[u=a] ($g (- $n 1) ?b[n=I,u=a]))))
          ($g (fn ($n) (fn ($v) (if ?B[n=I,v=b] ?r[v=b] ($f (- $n 1) ?a[n=I,v=b]))))) ($f #count ?a))",
    "(let ($go (fn ($n $k) (if (<= $n 0) ($k ?a) ($go (- $n 1) (fn ($v) ($k ?a[n=I,v=a])))))) ($go #count ?Far))",
    "(let ($go (fn ($l $v) (case $l (Nil $v) ((Cons $h $t) (if ?B[h=a] ($go $t $v) ($go $t ?r[t=La,h=a,v=r]))))))
       ($go ?La ?r))",
    "(knot (fn ($go $n) (if (<= $n 0) ?r (let ($v ($go (- $n 1))) ?r[n=I,v=r]))) #count)",
    "(let ($p (Pair ?a (case $p ((Pair $u _) ?r[u=a])))) (case $p ((Pair _ $v) $v)))",
    "(continue #guest (extend ?I (fn ($i) 1)) ?FIr)",
];

/// What makes a value of an action, in a program that has them.
const PERFORMING: &[&str] = &[
    "(perform !Ar)",
    "(perform (andThen (newCell !a) (fn ($c) !Ar[c=Ra])))",
    "(perform (andThen (newCell !I) (fn ($c) (andThen (newBoxes #length !I) (fn ($b)
       (andThen (count #count (fn ($n) !AI[c=RI,b=VI,n=I])) (fn (_) (andThen (readCell $c) (fn ($v) !Ar[c=RI,b=VI,v=I])))))))))",
    "(raisePurely ?I)",
];

/// Rules for an action that may use a reference and an array of integers.
const TOUCHING: &[&str] = &[
    "(andThen (readCell ?RI) (fn ($v) ?r[v=I]))",
    "(andThen (writeCell ?RI ?I) (fn (_) ?r))",
    "(let ($c ?RI) (andThen (readCell $c) (fn ($v) (andThen (writeCell $c (mod (+ $v ?I) 1009)) (fn (_) ?r[v=I])))))",
    "(let ($c ?RI) (andThen (readCell ?RI) (fn ($v) (seq $v (andThen (writeCell $c (+ $v 1)) (fn (_) ?r[v=I]))))))",
    "(andThen (readBox ?VI #index) (fn ($v) ?r[v=I]))",
    "(andThen (readFrozen ?VI #index) (fn ($v) ?r[v=I]))",
    "(andThen (writeBox ?VI #index ?I) (fn (_) ?r))",
    "(andThen (newCell ?RI) (fn ($c) (andThen (readCell $c) (fn ($d) ?r[c=RRI,d=RI]))))",
];

/// The rules for a type: those that end a term, and the others.
fn rules(kind: char) -> (&'static [&'static str], &'static [&'static str]) {
    match kind {
        'I' => (
            &["#integer"],
            &[
                "(+ ?I ?I)",
                "(+ ?I #integer)",
                "(- ?I ?I)",
                "(* ?I #integer)",
                "(mod (* ?I ?I) 1009)",
                "(negate ?I)",
                "(#divide ?I #divisor)",
                "(#divide ?I (+ 1 (* 2 ?I)))",
                "(foldLeft (fn ($s $v) (+ $s ?I[v=a])) 0 ?La)",
                "(interpret #guest (Cons ?I Nil))",
            ],
        ),
        'N' => (
            &["#double", "#double", "?I"],
            &["(+ ?N ?N)", "(- ?N ?N)", "(* ?N #double)", "(/ ?N ?N)", "(negate ?N)", "(* 0.5 ?I)"],
        ),
        'B' => (
            &["True", "False", "(#relation ?I ?I)", "(== (mod ?I 3) 0)"],
            &["(#relation ?I ?I)", "(#relation ?N ?N)", "(#relation ?e ?e)", "(== (mod ?I 2) 0)", "(if ?B ?B False)"],
        ),
        'M' => (&["Nothing", "(Just ?x)"], &["(Just ?x)", "(if ?B Nothing (Just ?x))"]),
        'P' => (&["(Pair ?x ?y)"], &["(Pair ?x ?y)"]),
        'A' => (
            &["(done ?x)", "(done ?x)", "(force ?x)"],
            &[
                "(andThen ?Aa (fn ($v) ?r[v=a]))",
                "(andThen (newCell ?I) (fn ($c) ?r[c=RI]))",
                "(andThen (newCell ?a) (fn ($c) (andThen (writeCell $c ?a) (fn (_) (andThen (readCell $c) (fn ($v) ?r[v=a]))))))",
                "(andThen (newBoxes #length ?I) (fn ($b) ?r[b=VI]))",
                "(andThen (count #count (fn ($n) ?AI[n=I])) (fn (_) ?r))",
                "(let ($m ?Aa) (andThen $m (fn (_) (andThen $m (fn ($v) ?r[v=a])))))",
                "(rescue (if ?B (raise ?I) ?r) (fn ($v) ?r[v=I]))",
                "(rescue (andThen ?AI (fn ($v) (if ?B[v=I] (raise $v) ?r))) (fn ($v) ?r[v=I]))",
                "(recover ?r ?r)",
                "(let ($v (if ?B #failure ?I)) (recover (andThen (force $v) (fn (_) ?r)) (recover (seq $v ?r) ?r)))",
                "(ensure ?r ?AI)",
            ],
        ),
        'T' => (&["Leaf", "(Node Leaf ?x Leaf)"], &["(Node ?r ?x ?r)", "(grow ?FIx 0 #count)"]),
        'L' => (
            &["Nil", "(Cons ?x Nil)", "(each ?FIx (range 0 #count))"],
            &[
                "(Cons ?x ?r)",
                "(each ?Fax ?La)",
                "(each ?FIx (range 0 #count))",
                "(keep ?FxB ?r)",
                "(append ?r ?r)",
                "(prefix #count ?Sx)",
                "(pairwise ?FaFbx ?La ?Sb)",
                "(case (split ?FxB ?r) ((Pair $u $v) (append $v $u)))",
            ],
        ),
        'S' => (
            &["(let ($s (Cons ?x $s)) $s)", "(orbit ?Fxx ?x)"],
            &[
                "(Cons ?x ?r)",
                "(orbit ?Fxx ?x)",
                "(each ?Fax ?Sa)",
                "(let ($s (Cons ?x (each ?Fxx $s))) $s)",
                "(let ($s (Cons ?x $t)) ($t (Cons ?x (pairwise ?FxFxx $s $t))) $s)",
                "(let ($go (fn ($n) (Cons ?x[n=I] ($go (+ $n 1))))) ($go ?I))",
            ],
        ),
        _ => (
            &["#lambda"],
            &["#lambda", "#lambda", "#lambda", "(specialize #lambda)", "(compose ?Fay ?Fxa)", "(?Far ?a)"],
        ),
    }
}

/// Rules that call the program's functions often, with arguments that keep changing.
const DRIVERS: &[&str] = &[
    "(each (fn ($i) (@ $i ?I[i=I])) (range 0 #calls))",
    "(each (@ ?I) (range -3 #calls))",
    "(each (specialize (@ #integer)) (range 0 #calls))",
    "(each (fn ($i) (let ($f (@ $i)) (each $f (range $i (+ $i 4))))) (range 0 (div #calls 4)))",
    "(foldLeft (fn ($v $i) (seq $v (@ (mod $i 5) $i))) (@ 0 0) (range 0 #calls))",
];

/// The first and second arguments of a type, empty where it has none.
fn arguments(of: &str) -> (&str, &str) {
    let mut missing = 1;
    let end = of[1..].find(|kind| {
        missing += i32::from("PF".contains(kind)) - i32::from("INB".contains(kind));
        missing == 0
    });
    of[1..].split_at(end.map_or(0, |end| end + 1))
}

struct Generator {
    random: Random,
    /// Each variable in scope and its type, the innermost last.
    scope: Vec<(String, String)>,
    names_made: usize,
    calls: usize,
    has_actions: bool,
    /// The variables before this one may be used only if they are pure.
    seal: usize,
}

pub fn program(seed: u64, has_actions: bool) -> Term {
    let mut random = Random(seed);
    let calls = random.pick(&[6, 12, 40, 40, 120, 400]);
    let mut generator = Generator { random, scope: Vec::new(), names_made: 0, calls, has_actions, seal: 0 };
    let mut text = format!("(let {LIBRARY}");
    for index in 0..1 + generator.random.below(3) {
        let (helper, result) = (format!("F{}{}", generator.any_type(1), generator.any_type(1)), generator.data_type(1));
        let (function, size) = (format!("FIFI{result}"), generator.random.pick(&[6, 12, 25, 50]));
        text += &format!("(helper{index} {})", generator.term(&helper, size / 2));
        generator.scope.push((format!("helper{index}"), helper));
        text += &format!("(function{index} {})", generator.lambda(&function, size));
        for copy in 0..2 {
            let driver = generator.random.pick(DRIVERS).replace('@', &format!("function{index}"));
            text += &format!("(result{index}_{copy} {})", generator.expand(&driver, "I", 2));
        }
        generator.scope.push((format!("function{index}"), function));
    }
    Term::parse(&(text + " 0)"))
}

impl Generator {
    fn build_type(&mut self, depth: u32, atoms: &str, compounds: &str) -> String {
        if depth == 0 || self.random.below(2) == 0 {
            return self.random.word(atoms);
        }
        let kind = self.random.word(compounds);
        let arity = if "PF".contains(&kind) { 2 } else { 1 };
        (0..arity).fold(kind, |text, _| text + &self.build_type(depth - 1, atoms, compounds))
    }

    fn any_type(&mut self, depth: u32) -> String {
        self.build_type(depth, "I I I I N B", "M L L S T P P F F")
    }

    fn data_type(&mut self, depth: u32) -> String {
        self.build_type(depth, "I I I N", "M L T P")
    }

    fn fresh(&mut self) -> usize {
        self.names_made += 1;
        self.names_made
    }

    fn term(&mut self, wanted: &str, size: usize) -> String {
        if self.random.below(8) < if size == 0 { 7 } else { 1 }
            && let Some(text) = self.use_variable(wanted, size)
        {
            return text;
        }
        // Either is in scope wherever it is wanted, and there may be several to choose from.
        if wanted.starts_with(['R', 'V']) {
            let usable = self.usable(wanted);
            let [one, other] = [(); 2].map(|()| usable[self.random.below(usable.len())].clone());
            return if size == 0 { one } else { self.expand(&format!("(if ?B {one} {other})"), wanted, size) };
        }
        if self.has_actions
            && size > 0
            && let Some(rule) = self.effectful_rule(wanted)
        {
            return self.expand(rule, wanted, size);
        }
        let (endings, others) = rules(wanted.chars().next().unwrap());
        let general = self.random.below(5) < if wanted.starts_with(['F', 'A']) { 1 } else { 3 };
        let rule = self.random.pick(match size {
            0 => endings,
            _ if general => GENERAL,
            _ => others,
        });
        self.expand(rule, wanted, size)
    }

    fn visible(&self) -> impl Iterator<Item = &(String, String)> {
        let (outer, inner) = self.scope.split_at(self.seal);
        outer.iter().filter(|(_, of)| !of.contains(['A', 'R', 'V'])).chain(inner)
    }

    fn usable(&self, wanted: &str) -> Vec<String> {
        self.visible().filter(|(_, of)| of == wanted).map(|(name, _)| name.clone()).collect()
    }

    fn effectful_rule(&mut self, wanted: &str) -> Option<&'static str> {
        if wanted.starts_with('A') {
            let rule = self.random.pick(TOUCHING);
            let is_possible =
                ["RI", "VI"].iter().all(|of| !rule.contains(&format!("?{of}")) || !self.usable(of).is_empty());
            return (is_possible && self.random.below(2) == 0).then_some(rule);
        }
        let choices = if self.random.below(12) == 0 { PERFORMING } else { &PERFORMING[..PERFORMING.len() - 1] };
        (!wanted.contains('A') && self.random.below(if self.seal == 0 { 2 } else { 12 }) == 0)
            .then(|| self.random.pick(choices))
    }

    /// A variable, recent ones most often, with as many arguments as give it the wanted type.
    fn use_variable(&mut self, wanted: &str, size: usize) -> Option<String> {
        let mut uses = Vec::new();
        for (name, of) in self.visible().cloned().collect::<Vec<_>>() {
            let (mut rest, mut blanks) = (of.as_str(), String::new());
            while rest != wanted && rest.starts_with('F') {
                blanks += &format!(" ?{}", arguments(rest).0);
                rest = arguments(rest).1;
            }
            if rest == wanted && blanks.is_empty() {
                uses.push(name.clone());
            } else if rest == wanted
                && (size > 0 || self.random.below(2 * self.scope.len()) == 0 && self.names_made < MAX_NAMES)
            {
                uses.push(format!("({name}{blanks})"));
            }
        }
        let last = uses.len().checked_sub(1)?;
        let chosen = self.random.below(last + 1).max(self.random.below(last + 1));
        Some(self.expand(&uses[chosen], wanted, size))
    }

    fn lambda(&mut self, wanted: &str, size: usize) -> String {
        let (outer, mut rest, mut names) = (self.scope.len(), wanted, String::new());
        while rest.starts_with('F') && (names.is_empty() || self.random.below(4) > 0) {
            let name = format!("p{}", self.fresh());
            names += &format!(" {name}");
            self.scope.push((name, arguments(rest).0.into()));
            rest = arguments(rest).1;
        }
        let body = self.term(rest, size);
        self.scope.truncate(outer);
        format!("(fn ({names}) {body})")
    }

    fn expand(&mut self, rule: &str, wanted: &str, size: usize) -> String {
        let (id, (x, y)) = (self.fresh(), arguments(wanted));
        let (a, b, e) = (self.any_type(2), self.any_type(1), self.build_type(2, "I I B", "M L T P"));
        let types = [('r', wanted), ('x', x), ('y', y), ('a', &a), ('b', &b), ('e', &e)];
        let resolve =
            |of: &str| types.iter().fold(of.to_string(), |of, (letter, meaning)| of.replace(*letter, meaning));
        let share = size.saturating_sub(1) * 3 / (2 * rule.matches(['?', '!']).count()).max(3);
        let spaced = rule.replace('(', " ( ").replace(')', " ) ");
        let filled = spaced.split_whitespace().map(|token| match token.split_at(1) {
            ("$", name) => format!("{name}{id}"),
            ("#", name) => self.special(name, wanted, share),
            (mark @ ("?" | "!"), blank) => {
                let (outer, mut fields) = (self.scope.len(), blank.trim_end_matches(']').split(['[', ',']));
                let of = resolve(fields.next().unwrap());
                let locals = fields.filter_map(|field| field.split_once('='));
                self.scope.extend(locals.map(|(name, of)| (format!("{name}{id}"), resolve(of))));
                let size = share - self.random.below(share / 2 + 1);
                let seal = self.seal;
                self.seal = if mark == "!" { outer } else { seal };
                let text = self.term(&of, size);
                self.seal = seal;
                self.scope.truncate(outer);
                text
            }
            _ => token.into(),
        });
        filled.collect::<Vec<_>>().join(" ")
    }

    fn special(&mut self, name: &str, wanted: &str, size: usize) -> String {
        match name {
            "lambda" => self.lambda(wanted, size),
            "guest" => self.guest(3, 1),
            "length" => self.random.word("3 3 8 60"),
            "index" => {
                let rule = self.random.pick(&["0", "1", "2", "(mod ?I 3)", "(mod ?I 3)", "(mod ?I 4)"]);
                self.expand(rule, "I", 0)
            }
            "calls" => self.calls.to_string(),
            "late" => self.random.below(self.calls).to_string(),
            "integer" if self.random.below(8) == 0 => self.random.word(
                "4611686018427387903 4611686018427387900 -4611686018427387904 2305843009213693952 \
                 9223372036854775807 -9223372036854775808 4294967296 1152921504606846975 100000000000000000000",
            ),
            "integer" => self.random.word("0 0 1 1 2 3 5 7 10 31 -1 -4"),
            "double" => self.random.word("0.0 1.0 0.5 -1.5 0.1 3.25 1.0e300"),
            "divisor" => self.random.word("1 2 3 7 8 -1 -2 -5 1024 4611686018427387904"),
            "divide" => self.random.word("div mod quot rem"),
            "relation" => self.random.word("== /= < <= > >="),
            "count" => {
                let rule = self.random.pick(&["1", "3", "6", "20", "70", "(dynamic 9)", "(mod ?I 5)", "(mod ?I 17)"]);
                self.expand(rule, "I", 0)
            }
            "failure" => {
                let error = format!("(error oops{}!)", self.fresh());
                self.random.pick(&[&error, &error, "(seq (div 1 0) (spin 0))", "(case Nothing ((Just v) v))"]).into()
            }
            "bottom" if self.random.below(2) == 0 => self.special("failure", wanted, size),
            "bottom" => self.random.pick(&["(spin 0)", "(let (v v) v)", "(foldLeft spin 0 (orbit spin 0))"]).into(),
            _ => unreachable!("no blank is called {name}"),
        }
    }

    /// A term for the library's two interpreters, with `bound` variables in scope.
    fn guest(&mut self, depth: u32, bound: usize) -> String {
        let choice = self.random.below(if depth == 0 { 3 } else { 10 });
        let mut part = |more| self.guest(depth - 1, bound + more);
        match choice {
            0 => self.expand("(Lit ?I)", "I", 0),
            1 | 2 => format!("(Ref {})", self.random.below(bound)),
            3 => format!("(Bind {} {})", part(0), part(1)),
            4 => format!("(IfPos {} {} {})", part(0), part(0), part(0)),
            5 | 6 => format!("(Times {} {} {})", part(0), part(0), part(1)),
            _ => {
                let operands = format!("{} {}", part(0), part(0));
                let body = self.random.pick(&["(+ a b)", "(- a b)", "(mod (* a b) 101)"]);
                format!("(Op (fn (a b) {body}) {operands})")
            }
        }
    }
}
