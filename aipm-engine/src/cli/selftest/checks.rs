//! What the self-test tries, in order.

use aipm_client::api::{
    Act, CheckProcess, Find, Focus, GetSystem, GetTree, Intent, Invoke, ListWindows, ManageWindow,
    Node, ReadWindow, SendKeys, SetValue, TreeFormat, Until, VerifyLedger, WindowAction,
    WindowInfo,
};
use aipm_client::{Element, Error, ErrorKind, Hwnd, Pid, Result};

use super::engine::PrivateEngine;
use super::window::{
    APPLIED, BUTTON, CHECK_BOX, Contents, FIELD, PASSWORD, PASSWORD_FIELD, SENTENCE, TIMEOUT,
    TITLE, TestWindow, fault,
};
use crate::ui::Check;
use crate::util::Deadline;

struct Claim {
    name: &'static str,
    /// What is true if it passes.
    does: &'static str,
}

macro_rules! checks {
    ($($check:ident $name:literal $does:literal,)*) => {
        $(const $check: Claim = Claim { name: $name, does: $does };)*
        const ALL: &[Claim] = &[$($check),*];
    };
}

checks! {
    PROCESSES "processes" "finds this process",
    SYSTEM "system" "reads how much memory there is",
    OWN_WINDOW "own window" "opens a window",
    WINDOWS "windows" "lists it with its title and its process",
    GATE "gate" "refuses to act in it until it is allowed",
    CONTROLS "controls" "finds its field, check box and button",
    TEXT "text" "reads its text",
    PASSWORDS "passwords" "withholds what its password field holds",
    CLICK "click" "presses the button without the pointer",
    WAIT "wait" "waits for the text that this shows",
    FILL "fill" "sets the field without the keyboard",
    CHECK "check" "ticks the check box",
    FOCUS "focus" "brings the window to the front",
    KEYBOARD "keyboard" "types with real keys",
    POINTER "pointer" "clicks with the real pointer, where the button is said to be",
    CLOSE "close" "closes the window",
    LEDGER "ledger" "keeps an intact record of these actions",
}

#[derive(Default)]
pub(super) struct Findings(pub(super) Vec<Check>);

impl Findings {
    fn note<T>(&mut self, claim: Claim, outcome: Result<T>) -> Option<T> {
        let found = outcome.as_ref().map(|_| claim.does.to_owned()).map_err(Error::clone);
        self.0.push(Check { what: claim.name, outcome: found });
        outcome.ok()
    }

    pub(super) fn skip_what_needs_extension(&mut self) {
        self.0.retain(|Check { what, outcome }| {
            let is_unsupported =
                outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::Unsupported);
            !(is_unsupported && [FOCUS.name, CLOSE.name].contains(what))
        });
    }

    pub(super) fn skipped(&self) -> Vec<&'static str> {
        let was_made = |name| self.0.iter().any(|check| check.what == name);
        ALL.iter().map(|claim| claim.name).filter(|&name| !was_made(name)).collect()
    }
}

/// `None` if a failure left nothing to go on with.
pub(super) async fn run_all(engine: &PrivateEngine, findings: &mut Findings) -> Option<()> {
    findings.note(PROCESSES, finds_this_process(engine).await);
    findings.note(SYSTEM, reads_the_system(engine).await);
    let window = findings.note(OWN_WINDOW, TestWindow::open().await)?;
    engine.confine_to(window.pid);
    let listed = findings.note(WINDOWS, patiently(|| listed(engine, window.pid)).await)?;
    let mut test = Test { engine, window, hwnd: listed.hwnd };
    findings.note(GATE, test.gate(listed.process.as_deref().unwrap_or_default()).await)?;

    let has_controls = findings.note(CONTROLS, patiently(|| test.controls()).await).is_some();
    if has_controls {
        findings.note(TEXT, test.text().await);
        findings.note(PASSWORDS, test.passwords().await);
    }
    let can_click = has_controls && findings.note(CLICK, test.press().await).is_some();
    if can_click {
        findings.note(WAIT, test.wait().await);
        findings.note(FILL, test.fill().await);
        findings.note(CHECK, test.check().await);
    }
    if findings.note(FOCUS, engine.send(Focus::new(test.hwnd)).await).is_some() && can_click {
        findings.note(KEYBOARD, test.keyboard().await);
        findings.note(POINTER, test.pointer().await);
    }
    findings.note(CLOSE, test.close().await);
    findings.note(LEDGER, keeps_a_ledger(engine).await)
}

async fn finds_this_process(engine: &PrivateEngine) -> Result<()> {
    let found = engine.send(CheckProcess::new().name_contains("aipm")).await?;
    expect(!found.processes.is_empty(), "no process is called aipm")
}

async fn reads_the_system(engine: &PrivateEngine) -> Result<()> {
    let system = engine.send(GetSystem::new()).await?;
    expect(system.ram_total_mb.is_some_and(|it| it > 0), "the amount of memory is unknown")
}

async fn listed(engine: &PrivateEngine, pid: Pid) -> Result<WindowInfo> {
    let mut windows = engine.send(ListWindows::new()).await?.windows.into_iter();
    let found = windows.find(|it| it.pid == Some(pid) && it.title == TITLE);
    found.ok_or_else(|| fault("the window is not among those listed"))
}

async fn keeps_a_ledger(engine: &PrivateEngine) -> Result<()> {
    let ledger = engine.send(VerifyLedger::new()).await?;
    expect(ledger.intact && ledger.entries > Some(0), "the ledger is empty or broken")
}

struct Test<'a> {
    engine: &'a PrivateEngine,
    window: TestWindow,
    hwnd: Hwnd,
}

impl Test<'_> {
    async fn gate(&self, app: &str) -> Result<()> {
        match self.engine.send(Focus::new(self.hwnd)).await {
            Err(error) if error.kind() == ErrorKind::ActionDenied => self.engine.allow(app),
            outcome => outcome.and(Err(fault("an action ran while actions were off"))),
        }
    }

    async fn controls(&self) -> Result<()> {
        for (role, name) in [("Edit", FIELD), ("CheckBox", CHECK_BOX), ("Button", BUTTON)] {
            self.find(role, name).await?;
        }
        Ok(())
    }

    async fn text(&self) -> Result<()> {
        let text = self.engine.send(ReadWindow::new(self.hwnd)).await?.text;
        expect(text.contains(SENTENCE), "the window's first sentence was not read")
    }

    async fn passwords(&self) -> Result<()> {
        let field = self.find("Edit", PASSWORD_FIELD).await?;
        let text = self.engine.send(ReadWindow::new(self.hwnd)).await?.text;
        let tree = GetTree::new(self.hwnd).depth(30).format(TreeFormat::Outline);
        let outline = self.engine.send(tree).await?.outline.unwrap_or_default();
        let is_shown = field.value.is_some() || (text + &outline).contains(PASSWORD);
        expect(!is_shown, "the password was given away")
    }

    async fn press(&mut self) -> Result<Contents> {
        self.engine.send(Invoke::new(self.hwnd, Element::named(BUTTON))).await?;
        self.window.next_press().await
    }

    async fn wait(&self) -> Result<()> {
        let until = Until::new().window(self.hwnd).or_text_contains(APPLIED).timeout(TIMEOUT);
        expect(self.engine.send(until).await?.satisfied, "the new text was not seen")
    }

    async fn fill(&mut self) -> Result<()> {
        const VALUE: &str = "Zoë 日本";
        let field = self.find("Edit", FIELD).await?.element_index;
        self.engine.send(SetValue::new(self.hwnd, field, VALUE)).await?;
        expect(self.press().await?.field == VALUE, "the field holds something else")
    }

    async fn check(&mut self) -> Result<()> {
        let check = Act::new(self.hwnd, Intent::Check).element(Element::named(CHECK_BOX));
        self.engine.send(check).await?;
        expect(self.press().await?.is_checked, "the check box is not ticked")
    }

    async fn keyboard(&mut self) -> Result<()> {
        // Digits and a space, which nearly every keyboard layout has keys for.
        const TYPED: &str = "12 345";
        self.engine.check_real_input().await?;
        let field = self.find("Edit", FIELD).await?.element_index;
        self.engine.send(Act::new(self.hwnd, Intent::Focus).element(field)).await?;
        self.engine.send(SendKeys::new(self.hwnd).text(TYPED)).await?;
        expect(self.press().await?.field.contains(TYPED), "the keys did not reach the field")
    }

    async fn pointer(&mut self) -> Result<()> {
        self.engine.check_real_input().await?;
        let rect = self.find("Button", BUTTON).await?.rect;
        let rect = rect.ok_or_else(|| fault("the button's place is unknown"))?;
        self.engine.send(Act::new(self.hwnd, Intent::Click).point(rect.center())).await?;
        self.window.next_press().await.map(drop)
    }

    async fn close(&mut self) -> Result<()> {
        self.engine.send(ManageWindow::new(self.hwnd, WindowAction::Close)).await?;
        expect(self.window.has_closed().await, "the window stayed open")
    }

    async fn find(&self, role: &str, name: &str) -> Result<Node> {
        let found = self.engine.send(Find::new(self.hwnd).role(role).name_contains(name)).await?;
        let first = found.elements.into_iter().next();
        first.ok_or_else(|| fault(&format!("no {role} is called {name}")))
    }
}

/// A new window takes a moment to be listed, and another to be readable.
async fn patiently<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    Deadline::after(TIMEOUT / 2).poll(|| async { Ok(attempt().await) }, Result::is_ok).await?
}

fn expect(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(fault(otherwise)) }
}
