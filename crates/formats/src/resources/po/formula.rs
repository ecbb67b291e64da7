//! Evaluates the C expression of a `Plural-Forms` header.

/// Also bounds how deep an expression can nest. Real ones are under half of this.
const MOST_TOKENS: usize = 400;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Count,
    Number(u64),
    Binary { operator: &'static str, level: usize },
    Sign(u8),
}

pub(super) struct Formula {
    pub(super) forms: usize,
    tokens: Vec<Token>,
}

impl Formula {
    /// Reads `nplurals=2; plural=(n != 1);`.
    pub(super) fn parse(header: &str) -> Option<Self> {
        let part =
            |name| header.split(';').find_map(|part| part.trim().strip_prefix(name)?.trim_start().strip_prefix('='));
        let forms = part("nplurals")?.trim().parse().ok().filter(|forms| (1..=10).contains(forms))?;
        let (mut rest, mut tokens) = (part("plural")?.trim(), Vec::new());
        while let Some(&first) = rest.as_bytes().first().filter(|_| tokens.len() < MOST_TOKENS) {
            let binary = OPERATORS.iter().enumerate().find_map(|(level, operators)| {
                let operator = *operators.iter().find(|operator| rest.starts_with(**operator))?;
                Some((operator.len(), Token::Binary { operator, level }))
            });
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let (length, token) = match first {
                _ if binary.is_some() => binary?,
                b'n' => (1, Token::Count),
                b'(' | b')' | b'?' | b':' | b'!' => (1, Token::Sign(first)),
                _ => (digits, Token::Number(rest[..digits].parse().ok()?)),
            };
            tokens.push(token);
            rest = rest[length..].trim_start();
        }
        rest.is_empty().then_some(Self { forms, tokens })
    }

    /// The index of the form for a count, unless the expression is malformed or gives none of the forms.
    pub(super) fn index(&self, count: u64) -> Option<usize> {
        let mut evaluator = Evaluator { rest: &self.tokens, count };
        let index = usize::try_from(evaluator.choice()?).ok()?;
        (evaluator.rest.is_empty() && index < self.forms).then_some(index)
    }
}

struct Evaluator<'a> {
    rest: &'a [Token],
    count: u64,
}

impl Evaluator<'_> {
    fn skip(&mut self, sign: u8) -> Option<()> {
        self.rest = self.rest.strip_prefix(&[Token::Sign(sign)])?;
        Some(())
    }

    fn choice(&mut self) -> Option<u64> {
        let condition = self.binary(0)?;
        if self.skip(b'?').is_none() {
            return Some(condition);
        }
        let yes = self.choice()?;
        self.skip(b':')?;
        self.choice().map(|no| if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, loosest: usize) -> Option<u64> {
        let mut left = self.operand()?;
        while let [Token::Binary { operator, level }, rest @ ..] = self.rest
            && *level >= loosest
        {
            self.rest = rest;
            let right = self.binary(level + 1)?;
            left = match *operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right)?,
                _ => left.checked_rem(right)?,
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<u64> {
        match self.rest.split_off_first()? {
            Token::Count => Some(self.count),
            Token::Number(number) => Some(*number),
            Token::Sign(b'!') => self.operand().map(|value| (value == 0).into()),
            Token::Sign(b'(') => self.choice().filter(|_| self.skip(b')').is_some()),
            _ => None,
        }
    }
}
