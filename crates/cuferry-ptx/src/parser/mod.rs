//! The grammar. This file reads the statements at module scope; each submodule reads one construct.

mod body;
mod function;
mod initializer;
mod layout;
mod mentions;
mod variable;

use std::ops::Range;

use mentions::Mentions;

use crate::collector::{Collector, Linkage};
use crate::cursor::Cursor;
use crate::error::{Cause, Result};
use crate::lexer::{Kind, Token};
use crate::{Declarations, Version};

struct Parser<'a> {
    tokens: Cursor<'a>,
    version: Version,
    found: Collector<'a>,
    mentions: Mentions<'a>,
    /// The bytes of names that `name<N>` declarations have expanded to so far.
    generated_name_bytes: u64,
    /// Where each declaration at module scope is in the text.
    places: Vec<Range<usize>>,
}

pub(crate) fn module(text: &str) -> Result<(Declarations, Vec<Range<usize>>)> {
    let mut tokens = Cursor::new(text)?;
    if !tokens.at(".version") {
        return Err(tokens.error(Cause::NoVersion));
    }
    tokens.advance()?;
    let version = tokens.take("a version such as `9.0`", version)?;

    let mut parser = Parser {
        tokens,
        version,
        found: Collector::default(),
        mentions: Mentions::default(),
        generated_name_bytes: 0,
        places: Vec::new(),
    };
    let target = parser.target()?;
    while parser.tokens.peek().kind != Kind::End {
        parser.module_statement()?;
    }
    Ok((parser.found.finish(version, target), parser.places))
}

fn version(token: Token<'_>) -> Option<Version> {
    let (major, minor) = token.text.split_once('.')?;
    Some(Version { major: major.parse().ok()?, minor: minor.parse().ok()? })
}

impl<'a> Parser<'a> {
    fn module_statement(&mut self) -> Result<()> {
        match self.tokens.peek().text {
            ".target" => self.target().map(drop),
            ".address_size" => self.address_size(),
            ".alias" => self.noting_uses(Self::alias),
            ".pragma" => self.skip_statement(),
            ".file" => self.skip_file(),
            ".loc" => self.skip_loc(),
            ".section" => self.skip_section(),
            _ => self.noting_uses(Self::declaration),
        }
    }

    fn noting_uses(&mut self, read: fn(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.tokens.peek().offset;
        read(self)?;
        self.places.push(start..self.tokens.peek().offset);
        self.found.uses.end_declaration(self.mentions.take());
        Ok(())
    }

    /// A variable or a function, with the linking directive that may precede either.
    fn declaration(&mut self) -> Result<()> {
        let linkage = match self.tokens.peek().text {
            ".visible" | ".weak" | ".common" => Linkage::Exported,
            ".extern" => Linkage::Imported,
            _ => Linkage::Internal,
        };
        if linkage != Linkage::Internal {
            self.tokens.advance()?;
        }
        self.skip_attributes()?;
        match self.tokens.peek().text {
            ".entry" | ".func" => self.function(),
            ".const" | ".global" | ".shared" => self.variables(linkage),
            // Early PTX allows these at module scope. None is memory that a host could name.
            ".reg" | ".local" | ".tex" => self.skip_statement(),
            _ => Err(self.tokens.expected("a declaration")),
        }
    }

    /// `.target sm_75, debug`. The architecture always comes first.
    fn target(&mut self) -> Result<&'a str> {
        self.tokens.expect(".target")?;
        let architecture = self.tokens.take_kind("a target such as `sm_75`", Kind::Name)?;
        while self.tokens.eat(",")? {
            self.tokens.take_kind("a target option", Kind::Name)?;
        }
        Ok(architecture)
    }

    /// `.address_size 64`
    fn address_size(&mut self) -> Result<()> {
        self.tokens.expect(".address_size")?;
        self.tokens.take("32 or 64", |token| matches!(token.integer()?, 32 | 64).then_some(()))
    }

    /// `.alias new, old;` gives the prototype `new` the body of `old`.
    fn alias(&mut self) -> Result<()> {
        self.tokens.expect(".alias")?;
        let name = self.tokens.take_kind("a function name", Kind::Name)?;
        self.found.define_function(name);
        self.statement_with(Mentions::operand)
    }

    /// `.attribute(.managed)`
    fn skip_attributes(&mut self) -> Result<()> {
        while self.tokens.eat(".attribute")? {
            self.tokens.skip_group("(", ")")?;
        }
        Ok(())
    }

    fn skip_statement(&mut self) -> Result<()> {
        self.statement_with(|_, _| ())
    }

    /// Shows `note` each token up to the next `;`, and skips that. Braces on the way hold a vector
    /// operand, as in `{%r1, %r2}`, and what follows `::` is part of an opcode.
    fn statement_with(&mut self, note: fn(&mut Mentions<'a>, Token<'a>)) -> Result<()> {
        let (mut depth, mut previous) = (0_usize, ["", ""]);
        loop {
            let token = self.tokens.peek();
            match token.text {
                "{" => depth += 1,
                "}" if depth > 0 => depth -= 1,
                "" if depth > 0 => return Err(self.tokens.expected("`}`")),
                "" | "}" | ";" if depth == 0 => return self.tokens.expect(";"),
                _ if previous == [":", ":"] => {}
                _ => note(&mut self.mentions, token),
            }
            previous = [previous[1], self.tokens.advance()?.text];
        }
    }

    /// Skips the operands of a directive that no `;` ends.
    fn skip_literals(&mut self) -> Result<()> {
        self.tokens.skip_while(|token| {
            matches!(token.kind, Kind::Number | Kind::String) || token.text == ","
        })
    }

    /// `.file 1 "kernel.cu", 1339013327, 64118`
    fn skip_file(&mut self) -> Result<()> {
        self.tokens.expect(".file")?;
        self.tokens.take("a file number", Token::integer)?;
        self.tokens.take_kind("a file name", Kind::String)?;
        self.skip_literals()
    }

    /// `.loc 1 15 3, function_name $L__info_string0+4, inlined_at 1 10 5`
    fn skip_loc(&mut self) -> Result<()> {
        self.tokens.expect(".loc")?;
        self.skip_literals()?;
        if self.tokens.eat("function_name")? {
            self.tokens.skip_while(|token| token.text != ",")?;
            self.tokens.expect(",")?;
            self.tokens.expect("inlined_at")?;
            self.skip_literals()?;
        }
        Ok(())
    }

    /// `.section .debug_info { .b8 1, 17 }`
    fn skip_section(&mut self) -> Result<()> {
        self.tokens.expect(".section")?;
        self.tokens.skip_while(|token| matches!(token.kind, Kind::Directive | Kind::Name))?;
        self.tokens.skip_group("{", "}")
    }
}
