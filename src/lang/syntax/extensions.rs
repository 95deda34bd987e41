//! Haskell's language extensions. Most only allow more, and are always on.

use super::ast::Pragmas;
use crate::lang::source::{Diagnostic, Result, SourceFile};

/// Those that would change what a program means, or how it is read.
const REFUSED: [&str; 21] = [
    "ApplicativeDo",
    "Arrows",
    "CPP",
    "DataKinds",
    "HexFloatLiterals",
    "ImplicitParams",
    "ImpredicativeTypes",
    "LexicalNegation",
    "LinearTypes",
    "MagicHash",
    "MonadComprehensions",
    "NegativeLiterals",
    "OverloadedLabels",
    "OverloadedLists",
    "OverloadedRecordDot",
    "PartialTypeSignatures",
    "QuantifiedConstraints",
    "QuasiQuotes",
    "RebindableSyntax",
    "RecursiveDo",
    "TemplateHaskell",
];

/// Looks at the text, since a file that needs one of these may not even have tokens.
pub fn refuse_unsupported(file: &SourceFile) -> Result<()> {
    let mut offset = 0;
    for line in file.text.split_inclusive('\n').take_while(|line| !line.starts_with("import ")) {
        let words = line.split(|c: char| !c.is_alphanumeric()).filter(|_| line.starts_with(['{', ' ', '\t']));
        let opened = file.text[..offset + line.len()].rfind("{-# LANGUAGE");
        if opened.is_some_and(|at| at >= offset || !file.text[at..offset].contains("#-}"))
            && let Some(word) = { words }.find(|word| REFUSED.contains(word) || word.starts_with("Unboxed"))
        {
            let start = offset + line.find(word).unwrap_or(0);
            let span = file.span(start, start + word.len());
            return Err(Diagnostic::at(span, format!("the extension `{word}` is not supported")));
        }
        if line.starts_with(|c: char| c.is_alphabetic()) {
            break;
        }
        offset += line.len();
    }
    Ok(())
}

/// Those that change how types are checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extensions {
    pub allows_ambiguous_types: bool,
    pub allows_duplicate_fields: bool,
    pub derives_any_class: bool,
    pub derives_through_newtypes: bool,
    pub extends_defaulting: bool,
    pub has_mono_local_binds: bool,
    pub lacks_monomorphism_restriction: bool,
    pub lacks_scoped_type_variables: bool,
    pub overlaps_instances: bool,
    pub overloads_strings: bool,
    pub is_strict: bool,
}

impl Extensions {
    /// These, with what the pragmas of a module add.
    pub fn with(mut self, pragmas: &Pragmas) -> Extensions {
        for &name in &pragmas.extensions {
            match name {
                "AllowAmbiguousTypes" => self.allows_ambiguous_types = true,
                "DuplicateRecordFields" => self.allows_duplicate_fields = true,
                "DeriveAnyClass" => self.derives_any_class = true,
                "GeneralizedNewtypeDeriving" | "GeneralisedNewtypeDeriving" => self.derives_through_newtypes = true,
                "ExtendedDefaultRules" => self.extends_defaulting = true,
                "GADTs" | "TypeFamilies" | "MonoLocalBinds" => self.has_mono_local_binds = true,
                "NoMonoLocalBinds" => self.has_mono_local_binds = false,
                "NoMonomorphismRestriction" => self.lacks_monomorphism_restriction = true,
                "Haskell98" | "Haskell2010" | "NoScopedTypeVariables" => self.lacks_scoped_type_variables = true,
                "ScopedTypeVariables" => self.lacks_scoped_type_variables = false,
                "OverlappingInstances" => self.overlaps_instances = true,
                "OverloadedStrings" => self.overloads_strings = true,
                "Strict" => self.is_strict = true,
                _ => {}
            }
        }
        self
    }
}
