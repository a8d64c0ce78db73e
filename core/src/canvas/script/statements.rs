//! Finds the statements that give a script its value.
//!
//! Only `eval` hands a script's value to other code, and a page's CSP can forbid `eval`. So each
//! expression statement outside a function is made to store its value instead. The engine still
//! does the real parsing, and reports a script that is not valid.

use std::ops::Range;

use super::tokens::{Kind, Lexer, Token};

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The expression statements, without their semicolons.
    pub expressions: Vec<Range<usize>>,
    /// Whether the script uses `await` or `return` outside a function.
    pub needs_function: bool,
}

pub(super) fn outline(source: &str) -> Outline {
    let mut scan = Scan {
        lexer: Lexer::new(source),
        outline: Outline::default(),
        brackets: Vec::new(),
        open_functions: 0,
        statement: Statement::None,
        previous: Token { kind: Kind::Operator, text: "", start: 0, starts_line: false },
        after_operand: false,
        header_follows: false,
        body_follows: false,
    };
    while let Some(token) = scan.lexer.next(scan.after_operand) {
        scan.take(token);
    }
    scan.end_statement();
    scan.outline
}

#[derive(Clone, Copy, PartialEq)]
enum Statement {
    /// Between statements, or before the body of an `if`, a loop or a `try`.
    None,
    Expression {
        start: usize,
    },
    /// A declaration or a jump, which ends as an expression does and has no value.
    Plain,
    /// A function or a class, which ends with its body.
    Definition,
    /// A label or a `case`, which ends at its colon.
    Label,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    /// Statements outside any function. Those under a `finally` give no value.
    Block {
        gives_value: bool,
    },
    /// The parentheses after `if`, `for` and their like.
    Header,
    FunctionBody,
    Other,
}

struct Scan<'a> {
    lexer: Lexer<'a>,
    outline: Outline,
    brackets: Vec<Bracket>,
    open_functions: usize,
    statement: Statement,
    previous: Token<'a>,
    after_operand: bool,
    header_follows: bool,
    /// Whether the statement has a function or a class whose body has yet to open.
    body_follows: bool,
}

impl<'a> Scan<'a> {
    fn take(&mut self, token: Token<'a>) {
        if self.among_statements() {
            if self.ends_before(token) {
                self.end_statement();
            }
            if self.statement == Statement::None {
                self.statement = self.statement_from(token);
            } else if self.statement == Statement::Label && token.text == ":" {
                self.statement = Statement::None;
            }
            let defines = token.kind == Kind::Word && matches!(token.text, "function" | "class");
            self.body_follows = defines || (self.body_follows && token.text != "{");
        }
        self.outline.needs_function |= token.text == "await" && self.open_functions == 0;
        self.after_operand = match token.kind {
            Kind::Open => {
                self.open(token);
                false
            }
            Kind::Close => self.close(token),
            // `of` is a keyword only in the head of a `for` loop. Elsewhere it is an ordinary name.
            Kind::Word if token.text == "of" => self.brackets.last() != Some(&Bracket::Header),
            Kind::Word => !wants_operand(token.text),
            Kind::Literal => true,
            // At the start of a line, `++` and `--` are prefixes of the next operand.
            Kind::Operator => {
                self.after_operand && !token.starts_line && matches!(token.text, "++" | "--")
            }
        };
        self.header_follows = token.kind == Kind::Word
            && (takes_header(token.text) || (token.text == "await" && self.header_follows));
        self.previous = token;
    }

    fn among_statements(&self) -> bool {
        matches!(self.brackets.last(), None | Some(Bracket::Block { .. }))
    }

    fn gives_value(&self) -> bool {
        self.brackets.last() != Some(&Bracket::Block { gives_value: false })
    }

    /// Whether a semicolon, written or automatic, ends the current statement here.
    fn ends_before(&self, token: Token) -> bool {
        if !matches!(self.statement, Statement::Expression { .. } | Statement::Plain) {
            return false;
        }
        let continues = match token.kind {
            Kind::Word => matches!(token.text, "in" | "instanceof" | "extends"),
            Kind::Literal => token.text.starts_with('`'),
            Kind::Operator => !matches!(token.text, "++" | "--" | "!" | "~"),
            Kind::Open if token.text == "{" => self.body_follows,
            Kind::Open | Kind::Close => true,
        };
        let complete = self.after_operand || self.previous.text == "return";
        matches!(token.text, ";" | "}") || (token.starts_line && complete && !continues)
    }

    fn end_statement(&mut self) {
        if let Statement::Expression { start } = self.statement
            && self.gives_value()
        {
            self.outline.expressions.push(start..self.previous.end());
        }
        self.statement = Statement::None;
    }

    fn statement_from(&mut self, token: Token) -> Statement {
        let ahead = self.lexer.ahead();
        match token.text {
            "{" if self.previous.text.is_empty() && starts_with_property(ahead) => {
                Statement::Expression { start: token.start }
            }
            ";" | "{" | "}" | "else" | "do" | "try" | "finally" => Statement::None,
            "(" | "await" if self.header_follows => Statement::None,
            word if takes_header(word) => Statement::None,
            "function" | "class" => Statement::Definition,
            "async" if ahead.starts_with("function") => Statement::Definition,
            "var" | "let" | "const" | "throw" | "break" | "continue" | "debugger" => {
                Statement::Plain
            }
            "return" => {
                self.outline.needs_function = true;
                Statement::Plain
            }
            "case" => Statement::Label,
            _ if token.kind == Kind::Word && ahead.starts_with(':') => Statement::Label,
            _ => Statement::Expression { start: token.start },
        }
    }

    fn open(&mut self, token: Token) {
        let bracket = match token.text {
            "(" if self.header_follows => Bracket::Header,
            "{" if self.among_statements() && self.statement == Statement::None => {
                let gives_value = self.gives_value() && self.previous.text != "finally";
                Bracket::Block { gives_value }
            }
            "{" if matches!(self.previous.text, ")" | "=>") => Bracket::FunctionBody,
            _ => Bracket::Other,
        };
        self.open_functions += usize::from(bracket == Bracket::FunctionBody);
        self.brackets.push(bracket);
    }

    /// Closes a bracket, and returns whether that completes an operand.
    fn close(&mut self, token: Token) -> bool {
        let bracket = self.brackets.pop();
        self.open_functions -= usize::from(bracket == Some(Bracket::FunctionBody));
        if !self.among_statements() {
            // Guess that a `/` after `}` starts a regular expression. Inside a function, a new
            // statement follows a brace far more often than a division does.
            return bracket != Some(Bracket::Header) && token.text != "}";
        }
        if self.statement == Statement::Definition && token.text == "}" {
            self.statement = Statement::None;
        }
        self.statement != Statement::None
    }
}

fn takes_header(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "with" | "switch" | "catch")
}

fn wants_operand(word: &str) -> bool {
    const KEYWORDS: &str = "await case class const delete do else extends function in instanceof \
                            let new return throw typeof var void yield";
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// Whether `code`, which follows a script's opening `{`, looks like an object's members. Such a
/// script is read as an object literal and not as a block, as in a browser's console.
fn starts_with_property(code: &str) -> bool {
    let mut lexer = Lexer::new(code);
    lexer.next(false).is_some_and(|first| {
        let named = matches!(first.kind, Kind::Word | Kind::Literal);
        first.text == "..." || (named && lexer.ahead().starts_with(':'))
    })
}
