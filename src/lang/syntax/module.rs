//! Parses a module: its header, imports, and the declarations that only it may hold.

use super::ast::{Import, Item, Module, Name, PatternDeclaration, RuleDeclaration, SynonymDeclaration};
use super::parser::{Layout, Parser};
use super::token::Kind;
use crate::lang::core::Literal;
use crate::lang::source::Result;

impl<'a> Parser<'a> {
    pub fn module(&mut self) -> Result<Module<'a>> {
        let mut module = Module { pragmas: std::mem::take(&mut self.lexed.pragmas), ..Module::default() };
        if self.eat(Kind::Module) {
            module.name = Some(self.expect(Kind::Constructor, "the module's name")?);
            module.exports = self.item_list()?;
            self.expect(Kind::Where, "`where`")?;
        }
        self.block(|parser| parser.top_declaration(&mut module))?;
        self.expect(Kind::End, "a new declaration")?;
        Ok(module)
    }

    fn top_declaration(&mut self, module: &mut Module<'a>) -> Result<()> {
        // The library's common modules are read in both dialects.
        let has_classes = self.file.is_typed() || self.file.is_library;
        match self.peek() {
            Kind::Import => module.imports.push(self.import()?),
            Kind::Data | Kind::Newtype => module.types.push(self.data()?),
            Kind::Type => {
                self.advance();
                let (name, head) = self.type_head()?;
                if self.eat(Kind::Equals) {
                    module.synonyms.push(SynonymDeclaration { name, head, body: self.type_text()? });
                }
            }
            Kind::Class if has_classes => module.classes.push(self.class()?),
            Kind::Instance | Kind::Deriving if has_classes => module.instances.push(self.instance()?),
            Kind::Default | Kind::Deriving => {
                self.advance();
                self.eat(Kind::Instance);
                module.defaults = Some(self.type_text()?);
            }
            Kind::OpenRules => self.rules(&mut module.rules)?,
            // Any value can be thrown, so this says nothing new.
            Kind::Instance if self.ahead(1).text == "Exception" => {
                self.advance();
                self.skip_type()?;
                if self.peek() == Kind::Where {
                    return Err(self
                        .unsupported("methods of `Exception`")
                        .with_note("an exception shows as if derived"));
                }
            }
            Kind::Class | Kind::Instance => {
                return Err(self.unsupported(&format!("`{}` declarations", self.token().text)).with_note(
                    "an untyped program has no type classes: to make this one Haskell, give its name the ending .hs",
                ));
            }
            Kind::Foreign => return Err(self.unsupported("`foreign` declarations")),
            _ if self.file.is_library && self.at_word("pattern") => module.patterns.push(self.pattern_synonym()?),
            _ if module.pragmas.extensions.contains(&"PatternSynonyms") && self.at_word("pattern") => {
                return Err(self.unsupported("pattern synonyms"));
            }
            _ => self.member(&mut module.body)?,
        }
        Ok(())
    }

    fn pattern_synonym(&mut self) -> Result<PatternDeclaration<'a>> {
        self.advance();
        let name = self.item_name()?;
        self.expect(Kind::Of, "`of`")?;
        let mut name_before = |kind| self.item_name().and_then(|name| self.expect(kind, "a mark").map(|_| name));
        let owner = name_before(Kind::Equals)?;
        let functions = [name_before(Kind::Comma)?, self.item_name()?];
        Ok(PatternDeclaration { name, owner, functions })
    }

    fn import(&mut self) -> Result<Import<'a>> {
        self.advance();
        let qualified = self.eat_word("qualified");
        let module = self.expect(Kind::Constructor, "a module's name")?;
        let qualified = qualified || self.eat_word("qualified");
        let alias = if self.eat_word("as") { Some(self.expect(Kind::Constructor, "a module's name")?) } else { None };
        let hiding = self.eat_word("hiding");
        let items = self.item_list()?;
        if hiding && items.is_none() {
            return Err(self.unexpected("a list of names"));
        }
        Ok(Import { module, qualified, alias, hiding, items })
    }

    fn item_list(&mut self) -> Result<Option<Vec<Item<'a>>>> {
        if !self.eat(Kind::OpenParen) {
            return Ok(None);
        }
        let mut items = Vec::new();
        loop {
            if !matches!(self.peek(), Kind::Comma | Kind::CloseParen) {
                items.push(self.item()?);
            }
            if !self.eat(Kind::Comma) {
                self.expect(Kind::CloseParen, "`,` or `)`")?;
                return Ok(Some(items));
            }
        }
    }

    fn item_name(&mut self) -> Result<Name<'a>> {
        self.prefix_name(if self.peek() == Kind::Constructor { Kind::Constructor } else { Kind::Variable }, "a name")
    }

    fn item(&mut self) -> Result<Item<'a>> {
        if self.eat(Kind::Module) {
            return Ok(Item::Module(self.expect(Kind::Constructor, "a module's name")?));
        }
        if self.at_word("pattern") && matches!(self.ahead(1).kind, Kind::Constructor | Kind::OpenParen) {
            self.advance();
            return Ok(Item::Value(self.item_name()?));
        }
        let is_type = self.eat(Kind::Type);
        let name = self.item_name()?;
        if !is_type && !name.is_constructor() {
            return Ok(Item::Value(name));
        }
        let (mut members, mut all) = (Vec::new(), false);
        if self.eat(Kind::OpenParen) {
            all = self.eat(Kind::DotDot);
            if !all && self.peek() != Kind::CloseParen {
                members = self.comma_separated(Self::item_name)?;
            }
            self.expect(Kind::CloseParen, "`)`")?;
        }
        Ok(Item::Type { name, members, all })
    }

    fn rules(&mut self, rules: &mut Vec<RuleDeclaration<'a>>) -> Result<()> {
        self.advance();
        self.with_layout(Layout::Rules, |parser| {
            parser.items(|parser| parser.rule().map(|rule| rules.push(rule)))?;
            parser.expect(Kind::CloseRules, "`#-}`").map(drop)
        })
    }

    fn rule(&mut self) -> Result<RuleDeclaration<'a>> {
        let Some(Literal::Text(name)) = self.peek_literal().cloned() else {
            return Err(self.unexpected("the rule's name in double quotes"));
        };
        let span = self.advance().span;
        if self.eat(Kind::OpenBracket) {
            let _ = self.eat(Kind::Tilde) || self.eat_word("~");
            if self.peek_literal().is_some() {
                self.advance();
            }
            self.expect(Kind::CloseBracket, "`]`")?;
        }
        let mut params = Vec::new();
        // Of two quantifiers, the first binds types.
        while self.eat_word("forall") || self.eat_word("∀") {
            params.clear();
            while !self.eat_word(".") {
                let is_typed = self.eat(Kind::OpenParen);
                params.push(self.expect(Kind::Variable, "a variable or `.`")?);
                if is_typed {
                    self.expect(Kind::HasType, "`::`")?;
                    self.skip_type()?;
                    self.expect(Kind::CloseParen, "`)`")?;
                }
            }
        }
        let lhs = self.operators()?;
        self.expect(Kind::Equals, "`=`")?;
        Ok(RuleDeclaration { name, span, params, lhs, rhs: self.expression()? })
    }
}
