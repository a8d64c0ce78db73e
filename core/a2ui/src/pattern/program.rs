//! Compiles a pattern's tree into instructions for the matcher.

use std::ops::Range;

use super::class::Class;
use super::parser::{self, Anchor, Node, Repeat, Tree, UNBOUNDED};
use crate::limits;

/// The cost of compiling one node of the tree, or of adding one instruction.
const PART_COST: usize = 20;

/// An instruction that can go on in several ways has a `row` in the matcher's table of visits.
#[derive(Clone, Debug)]
pub(super) enum Instruction {
    /// Takes one character of this class.
    One(u16),
    /// Takes as many characters of a class as it can, and gives them back one by one.
    Run {
        class: u16,
        min: u32,
        max: u32,
        row: u16,
    },
    /// Goes to `first`, and to `second` if that fails.
    Fork {
        first: u16,
        second: u16,
        row: u16,
    },
    Jump(u16),
    Anchor(Anchor),
    /// Runs the instructions that follow, which use `rows`, and then goes to `after`.
    Look {
        behind: bool,
        negative: bool,
        after: u16,
        rows: Range<u16>,
    },
    /// Keeps the position in this slot.
    Keep(u16),
    Forget(Range<u16>),
    /// Fails unless the position differs from that in this slot, so that no loop spins in place.
    Advanced(u16),
    /// Takes the text between the positions in this slot and the next.
    Reference {
        slot: u16,
        ignores_case: bool,
    },
    Accept,
}

/// A compiled regular expression.
#[derive(Debug, Default)]
pub(crate) struct Pattern {
    pub(super) instructions: Vec<Instruction>,
    pub(super) classes: Vec<Class>,
    pub(super) slots: u16,
    pub(super) rows: u16,
    pub(super) has_references: bool,
    pub(super) utf16: bool,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self, String> {
        Self::compile(parser::parse(source)?).0
    }

    /// Also returns what compiling has cost, whether or not the pattern proved too large.
    pub(super) fn compile(tree: Tree) -> (Result<Self, String>, usize) {
        let Tree { root, classes, slots, references, utf16 } = tree;
        let has_references = !references.is_empty();
        let pattern = Self { classes, slots, has_references, utf16, ..Self::default() };
        let mut compiler = Compiler { pattern, references, parts: 0 };
        let fits = compiler.node(&root, false).and_then(|()| compiler.add(Instruction::Accept));
        let most = limits::REGEX_PARTS;
        let too_large = || {
            format!("a pattern may have at most {most} parts with its repeated groups written out")
        };
        (fits.map(|_| compiler.pattern).ok_or_else(too_large), compiler.parts * PART_COST)
    }

    pub(super) fn len(&self) -> usize {
        self.instructions.len()
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        let classes: usize = self.classes.iter().map(Class::bytes).sum();
        2 * classes + self.instructions.capacity() * size_of::<Instruction>()
    }
}

/// Each method gives `None` once the pattern has too many parts.
struct Compiler {
    pattern: Pattern,
    references: Vec<u16>,
    parts: usize,
}

// Instructions and rows are numbered in 16 bits.
const _: () = assert!(limits::REGEX_PARTS < u16::MAX as usize);

impl Compiler {
    fn count_part(&mut self) -> Option<()> {
        self.parts += 1;
        (self.parts <= limits::REGEX_PARTS).then_some(())
    }

    fn next_address(&self) -> u16 {
        self.pattern.len() as u16
    }

    /// Returns the address of the instruction.
    fn add(&mut self, instruction: Instruction) -> Option<u16> {
        self.count_part()?;
        self.pattern.instructions.push(instruction);
        Some(self.next_address() - 1)
    }

    /// Holds a place for an instruction whose target is not known yet.
    fn reserve(&mut self) -> Option<u16> {
        self.add(Instruction::Accept)
    }

    fn fill(&mut self, address: u16, instruction: Instruction) {
        self.pattern.instructions[usize::from(address)] = instruction;
    }

    fn new_row(&mut self) -> u16 {
        self.pattern.rows += 1;
        self.pattern.rows - 1
    }

    /// Fills `address` with a choice between the instruction after it and the next to be added.
    fn fill_fork(&mut self, address: u16, prefers_inner: bool) {
        let (inner, outer, row) = (address + 1, self.next_address(), self.new_row());
        let (first, second) = if prefers_inner { (inner, outer) } else { (outer, inner) };
        self.fill(address, Instruction::Fork { first, second, row });
    }

    /// A lookbehind is matched from right to left, so it is compiled `backward`.
    fn node(&mut self, node: &Node, backward: bool) -> Option<()> {
        match node {
            Node::One(class) => _ = self.add(Instruction::One(*class))?,
            Node::Anchor(anchor) => _ = self.add(Instruction::Anchor(*anchor))?,
            &Node::Reference { index, ignores_case } => {
                self.add(Instruction::Reference { slot: self.references[index], ignores_case })?;
            }
            Node::Sequence(nodes) => {
                self.count_part()?;
                for n in 0..nodes.len() {
                    self.node(&nodes[if backward { nodes.len() - 1 - n } else { n }], backward)?;
                }
            }
            Node::Choice(branches) => self.choice(branches, backward)?,
            Node::Repeat(repeat) => self.repeat(repeat, backward)?,
            // Only a backreference can tell what a group has matched.
            Node::Capture(_, body) if !self.pattern.has_references => self.node(body, backward)?,
            Node::Capture(slot, body) => {
                self.add(Instruction::Keep(slot + u16::from(backward)))?;
                self.node(body, backward)?;
                self.add(Instruction::Keep(slot + u16::from(!backward)))?;
            }
            &Node::Look { behind, negative, ref body } => {
                let (address, first_row) = (self.reserve()?, self.pattern.rows);
                self.node(body, behind)?;
                let after = self.add(Instruction::Accept)? + 1;
                let rows = first_row..self.pattern.rows;
                self.fill(address, Instruction::Look { behind, negative, after, rows });
            }
        }
        Some(())
    }

    fn choice(&mut self, branches: &[Node], backward: bool) -> Option<()> {
        let (last, others) = branches.split_last()?;
        let mut exits = Vec::with_capacity(others.len());
        for branch in others {
            let fork = self.reserve()?;
            self.node(branch, backward)?;
            exits.push(self.reserve()?);
            self.fill_fork(fork, true);
        }
        self.node(last, backward)?;
        let end = self.next_address();
        exits.into_iter().for_each(|exit| self.fill(exit, Instruction::Jump(end)));
        Some(())
    }

    fn repeat(&mut self, repeat: &Repeat, backward: bool) -> Option<()> {
        let Repeat { min, max, greedy, .. } = *repeat;
        // Without backreferences, the order in which lengths are tried cannot change the verdict.
        if let Node::One(class) = repeat.body
            && (greedy || !self.pattern.has_references)
        {
            return self.run(class, min, max);
        }
        self.count_part()?;
        for _ in 0..min {
            self.round(repeat, None, backward)?;
        }
        let mut forks = Vec::new();
        for _ in 0..if max == UNBOUNDED { 1 } else { max - min } {
            forks.push(self.reserve()?);
            self.round(repeat, repeat.start_slot, backward)?;
        }
        if max == UNBOUNDED {
            self.add(Instruction::Jump(forks[0]))?;
        }
        forks.into_iter().for_each(|fork| self.fill_fork(fork, greedy));
        Some(())
    }

    /// The matcher needs a run with no upper bound to have no lower one.
    fn run(&mut self, class: u16, min: u32, max: u32) -> Option<()> {
        let parts = if max == UNBOUNDED { [(min, min), (0, max)] } else { [(min, max), (0, 0)] };
        for (min, max) in parts.into_iter().filter(|(_, max)| *max > 0) {
            let instruction = match (min, max) {
                (1, 1) => Instruction::One(class),
                _ => Instruction::Run { class, min, max, row: self.new_row() },
            };
            self.add(instruction)?;
        }
        self.count_part()
    }

    /// One round of a repeat. With a `start_slot`, the round fails if it matches nothing.
    fn round(&mut self, repeat: &Repeat, start_slot: Option<u16>, backward: bool) -> Option<()> {
        if self.pattern.has_references && !repeat.inner_slots.is_empty() {
            self.add(Instruction::Forget(repeat.inner_slots.clone()))?;
        }
        let Some(slot) = start_slot else { return self.node(&repeat.body, backward) };
        self.add(Instruction::Keep(slot))?;
        self.node(&repeat.body, backward)?;
        self.add(Instruction::Advanced(slot)).map(drop)
    }
}
