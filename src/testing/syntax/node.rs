//! A syntax tree that has only what carries meaning, in terms that all languages share.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock};

/// The keys are random, so nobody can write two tests that have the same digest.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// The fields in which a [`Form::Binding`], a function or a loop has the names that it binds.
pub const TARGET_FIELDS: &[&str] = &[
    "left",
    "name",
    "pattern",
    "alias",
    "parameter",
    "parameters",
];

/// What a node is, whatever its language calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An identifier that is looked up in a scope.
    Name,
    /// Any other identifier, such as that of a member or a keyword argument.
    Label,
    Text,
    Block,
    List,
    /// Its first child is what is called.
    Call,
    /// Its first child is the object, and its last the label.
    Member,
    /// It introduces names.
    Binding,
    /// It changes something that exists.
    Assignment,
    Function,
    Loop,
    /// It runs its block once at most, as `if` and `with` do.
    Branch,
    /// It catches errors.
    Try,
    /// It leaves a function or a loop.
    Jump,
    Assert,
    /// A type that may steer the code. It may come and go, but not change.
    Annotation,
    Import,
    Other,
}

/// Line numbers, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    /// It is for what is not written in the text.
    pub const NOWHERE: Self = Self { first: 0, last: 0 };
}

/// Cloning is cheap. Two nodes are equal if they mean the same, wherever they are.
#[derive(Clone, Debug)]
pub struct Node {
    /// The grammar's name for it.
    pub kind: &'static str,
    /// The grammar's name for its place in its parent, or nothing.
    pub field: &'static str,
    pub form: Form,
    pub span: Span,
    text: Arc<str>,
    children: Arc<[Node]>,
    digest: u64,
    height: u16,
}

/// One step in a chain such as `expect(a).not.toBe(b)`.
pub struct Link<'a> {
    /// It is empty if the result of a call is called.
    pub label: &'a str,
    pub arguments: Option<&'a Node>,
}

impl Node {
    pub fn leaf(kind: &'static str, form: Form, text: &str, span: Span) -> Self {
        Self::new(kind, form, text.into(), Arc::default(), span)
    }

    pub fn branch(kind: &'static str, form: Form, children: Vec<Self>, span: Span) -> Self {
        Self::new(kind, form, Arc::default(), children.into(), span)
    }

    /// Makes a node that spans its children, and that the grammar does not have.
    pub fn around(kind: &'static str, form: Form, children: Vec<Self>) -> Self {
        let spans = || children.iter().map(|child| child.span);
        let span = Span {
            first: spans().map(|span| span.first).min().unwrap_or(0),
            last: spans().map(|span| span.last).max().unwrap_or(0),
        };
        Self::branch(kind, form, children, span)
    }

    fn new(
        kind: &'static str,
        form: Form,
        text: Arc<str>,
        children: Arc<[Self]>,
        span: Span,
    ) -> Self {
        let mut hasher = KEYS.build_hasher();
        (kind, &text).hash(&mut hasher);
        for child in children.iter() {
            (child.field, child.digest).hash(&mut hasher);
        }
        let below = children.iter().map(|child| child.height).max();
        Self {
            height: below.map_or(0, |below| below.saturating_add(1)),
            kind,
            field: "",
            form,
            span,
            text,
            children,
            digest: hasher.finish(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn children(&self) -> &[Self] {
        &self.children
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// How many levels there are under it.
    pub fn height(&self) -> usize {
        self.height.into()
    }

    pub fn line(&self) -> usize {
        self.span.first as usize
    }

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field, ..self }
    }

    pub fn into_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn into_kind(self, kind: &'static str) -> Self {
        Self::new(kind, self.form, self.text, self.children, self.span).in_field(self.field)
    }

    pub fn with_text(&self, text: &str) -> Self {
        Self::leaf(self.kind, self.form, text, self.span).in_field(self.field)
    }

    pub fn with_children(&self, children: impl IntoIterator<Item = Self>) -> Self {
        let children = Vec::from_iter(children);
        Self::new(
            self.kind,
            self.form,
            self.text.clone(),
            children.into(),
            self.span,
        )
        .in_field(self.field)
    }

    pub fn without(&self, is_dropped: impl Fn(&Self) -> bool) -> Self {
        let kept = self.children.iter().filter(|child| !is_dropped(child));
        self.with_children(kept.cloned())
    }

    /// Replaces the children for which `replace` returns something.
    pub fn replacing(&self, replace: impl Fn(&Self) -> Option<Self>) -> Self {
        self.with_children(self.children.iter().map(|child| match replace(child) {
            Some(new) => new.in_field(child.field),
            None => child.clone(),
        }))
    }

    /// Returns the only child in place of the node, if there is exactly one.
    pub fn unwrapped(self) -> Self {
        match self.children() {
            [only] => only.clone().in_field(self.field),
            _ => self,
        }
    }

    pub fn child(&self, field: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.field == field)
    }

    pub fn child_of_kind(&self, kind: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.kind == kind)
    }

    /// The text of the child in the field `name`, or nothing.
    pub fn name(&self) -> &str {
        self.child("name").map_or("", Self::text)
    }

    /// What a binding or an assignment writes to.
    pub fn target(&self) -> Option<&Self> {
        let mut children = self.children.iter();
        children.find(|child| TARGET_FIELDS.contains(&child.field))
    }

    /// What a binding is given, or what a loop goes through.
    pub fn value(&self) -> Option<&Self> {
        self.child("right").or_else(|| self.child("value"))
    }

    /// The node and all under it, in the order of the text.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        self.walk_where(|_| true)
    }

    /// Like [`Self::walk`], but it goes into a node only if that `is_entered`.
    pub fn walk_where(&self, is_entered: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            if is_entered(node) {
                pending.extend(node.children.iter().rev());
            }
            Some(node)
        })
    }

    /// The texts of the leaves, joined with nothing between them: `#[cfg(test)]` gives `#cfgtest`.
    pub fn words(&self) -> String {
        self.walk().map(Self::text).collect()
    }

    /// Returns the steps of a chain of members and calls, from its start.
    pub fn chain(&self) -> Vec<Link<'_>> {
        let link = |label| Link {
            label,
            arguments: None,
        };
        let inner = || self.children.first().map_or_else(Vec::new, Self::chain);
        match (self.form, self.children()) {
            (Form::Name | Form::Label, _) => vec![link(self.text())],
            (Form::Member, [.., label]) => {
                let mut links = inner();
                links.push(link(label.text()));
                links
            }
            (Form::Call, [_, .., arguments]) => {
                let mut links = inner();
                if links.last().is_none_or(|last| last.arguments.is_some()) {
                    links.push(link(""));
                }
                if let Some(last) = links.last_mut() {
                    last.arguments = Some(arguments);
                }
                links
            }
            (Form::Other, [keyword, operand]) if keyword.kind == "await" => operand.chain(),
            (Form::Other, [_, ..]) if self.is_postfix() => inner(),
            _ => Vec::new(),
        }
    }

    /// The labels of [`Self::chain`], joined with dots.
    pub fn dotted(&self) -> String {
        let labels = self.chain().into_iter().map(|link| link.label);
        Vec::from_iter(labels.filter(|label| !label.is_empty())).join(".")
    }

    /// Whether it is its first child with something after it, such as an index or a `?`.
    fn is_postfix(&self) -> bool {
        matches!(
            self.kind,
            "subscript"
                | "subscript_expression"
                | "index_expression"
                | "generic_function"
                | "try_expression"
                | "await_expression"
        )
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}
