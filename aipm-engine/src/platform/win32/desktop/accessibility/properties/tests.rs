//! Wine has no patterns, so these elements stand in for those of real apps.

use super::Value::{Flag, Integer, Text};
use super::*;

const INVOKE: (UIA_PROPERTY_ID, Value) = (UIA_IsInvokePatternAvailablePropertyId, Flag(true));
const TOGGLE: (UIA_PROPERTY_ID, Value) = (UIA_IsTogglePatternAvailablePropertyId, Flag(true));
const VALUE: (UIA_PROPERTY_ID, Value) = (UIA_IsValuePatternAvailablePropertyId, Flag(true));
const SELECT: (UIA_PROPERTY_ID, Value) =
    (UIA_IsSelectionItemPatternAvailablePropertyId, Flag(true));
const SELECTED: (UIA_PROPERTY_ID, Value) = (UIA_SelectionItemIsSelectedPropertyId, Flag(true));
const ON: (UIA_PROPERTY_ID, Value) = (UIA_ToggleToggleStatePropertyId, Integer(1));
const CLOSED: (UIA_PROPERTY_ID, Value) =
    (UIA_ExpandCollapseExpandCollapseStatePropertyId, Integer(0));
const WRITABLE: (UIA_PROPERTY_ID, Value) = (UIA_ValueIsReadOnlyPropertyId, Flag(false));

/// With the values that Windows gives for a pattern that an element lacks.
fn of(kind: UIA_CONTROLTYPE_ID, own: &[(UIA_PROPERTY_ID, Value)]) -> Properties {
    let defaults = [
        (UIA_ControlTypePropertyId, Integer(kind.0)),
        (UIA_ToggleToggleStatePropertyId, Integer(ToggleState_Indeterminate.0)),
        (CLOSED.0, Integer(ExpandCollapseState_LeafNode.0)),
        (UIA_ValueIsReadOnlyPropertyId, Flag(true)),
        (UIA_GridItemRowPropertyId, Integer(0)),
        (UIA_GridItemColumnPropertyId, Integer(0)),
    ];
    assert!(own.iter().all(|it| WANTED.contains(&it.0)));
    Properties([own, &defaults].concat())
}

fn element(kind: UIA_CONTROLTYPE_ID, own: &[(UIA_PROPERTY_ID, Value)]) -> Element {
    of(kind, own).element(NodeId::default())
}

#[test]
fn a_click_is_the_pattern_that_a_single_click_would_work() {
    let qt = (UIA_FrameworkIdPropertyId, Text("Qt".into()));
    for (kind, own, verb) in [
        (UIA_ButtonControlTypeId, vec![INVOKE], Some(Verb::Invoke)),
        (UIA_ButtonControlTypeId, vec![TOGGLE], Some(Verb::Toggle)),
        (UIA_ButtonControlTypeId, vec![], None),
        (UIA_CheckBoxControlTypeId, vec![INVOKE, TOGGLE], Some(Verb::Toggle)),
        (UIA_RadioButtonControlTypeId, vec![INVOKE, SELECT], Some(Verb::Select)),
        (UIA_MenuItemControlTypeId, vec![INVOKE, CLOSED], Some(Verb::Expand)),
        (UIA_MenuItemControlTypeId, vec![INVOKE, TOGGLE], Some(Verb::Invoke)),
        (UIA_ListItemControlTypeId, vec![INVOKE, SELECT], None),
        (UIA_EditControlTypeId, vec![INVOKE, VALUE], None),
        (UIA_GroupControlTypeId, vec![INVOKE], Some(Verb::Invoke)),
        (UIA_GroupControlTypeId, vec![INVOKE, qt], None),
    ] {
        assert_eq!(of(kind, &own).click(), verb, "{kind:?} with {own:?}");
    }
}

fn by(framework: &str) -> (UIA_PROPERTY_ID, Value) {
    (UIA_FrameworkIdPropertyId, Text(framework.into()))
}

#[test]
fn a_mark_is_never_set_without_its_click() {
    for (kind, own, verb) in [
        (UIA_CheckBoxControlTypeId, vec![TOGGLE, by("WPF")], None),
        (UIA_ButtonControlTypeId, vec![TOGGLE, by("WPF")], None),
        (UIA_RadioButtonControlTypeId, vec![SELECT, by("WPF")], None),
        (UIA_ButtonControlTypeId, vec![INVOKE, by("WPF")], Some(Verb::Invoke)),
        (UIA_CheckBoxControlTypeId, vec![TOGGLE, by("XAML")], Some(Verb::Toggle)),
        (UIA_CheckBoxControlTypeId, vec![INVOKE, TOGGLE, by("Qt")], Some(Verb::Invoke)),
    ] {
        assert_eq!(of(kind, &own).click(), verb, "{kind:?} with {own:?}");
    }
}

#[test]
fn a_field_that_saves_as_the_focus_leaves_is_typed_in_and_left_with_a_real_click() {
    for (framework, is_set) in [("WPF", false), ("WinForm", false), ("XAML", false), ("Qt", true)] {
        let field = element(UIA_EditControlTypeId, &[VALUE, WRITABLE, by(framework)]);
        assert!(field.traits.editable && field.can_set_value() == is_set, "{framework}");
        let button = of(UIA_ButtonControlTypeId, &[INVOKE, by(framework)]);
        assert_eq!(button.click_ends_editing(), !is_set, "{framework}");
    }
}

#[test]
fn real_input_comes_first_where_a_pattern_may_hang_or_do_nothing() {
    let prefers = |kind, framework| element(kind, &[by(framework)]).traits.prefers_real_input;
    let menus = ["Win32", "WinForm", "WPF"].map(|it| prefers(UIA_MenuItemControlTypeId, it));
    assert_eq!(menus, [true, true, false]);
    assert_eq!(["Gecko", "Chrome"].map(|it| prefers(UIA_EditControlTypeId, it)), [true, false]);
}

#[test]
fn a_grid_of_winforms_gives_its_values_and_its_selection() {
    let name = (UIA_NamePropertyId, Text("Price Row 0, Not sorted.".into()));
    let cell = element(UIA_DataItemControlTypeId, &[name, VALUE, by("WinForm")]);
    assert!(cell.name().is_empty() && cell.traits.has_text);
    let selected = (UIA_LegacyIAccessibleStatePropertyId, Integer(2));
    assert!(element(UIA_CustomControlTypeId, &[selected, by("WinForm")]).states.selected);
}

#[test]
fn a_state_counts_only_with_its_pattern() {
    let words = |kind, own| {
        Vec::from_iter(element(kind, own).reported_states().iter().map(|state| state.as_str()))
    };
    assert_eq!(words(UIA_ButtonControlTypeId, &[INVOKE]), [""; 0]);
    assert_eq!(words(UIA_EditControlTypeId, &[]), [""; 0]);
    assert_eq!(words(UIA_EditControlTypeId, &[VALUE]), ["readonly"]);
    assert_eq!(words(UIA_CheckBoxControlTypeId, &[TOGGLE]), ["mixed"]);
    assert_eq!(words(UIA_CheckBoxControlTypeId, &[TOGGLE, ON]), ["checked"]);
    assert_eq!(words(UIA_RadioButtonControlTypeId, &[SELECT, SELECTED]), ["checked"]);
    assert_eq!(words(UIA_ListItemControlTypeId, &[SELECT, SELECTED]), ["selected"]);
    assert_eq!(element(UIA_CheckBoxControlTypeId, &[]).role, Role::Button);
    assert_eq!(of(UIA_DataItemControlTypeId, &[]).grid_place(), None);
}

#[test]
fn a_list_that_scrolls_through_rows_made_on_demand_is_not_whole() {
    let on_demand = (UIA_IsItemContainerPatternAvailablePropertyId, Flag(true));
    let both = [on_demand, (UIA_ScrollVerticallyScrollablePropertyId, Flag(true))];
    let lists = [&both[..], &both[..1], &both[1..]];
    assert_eq!(
        lists.map(|own| of(UIA_ListControlTypeId, own).keeps_rows_back()),
        [true, false, false]
    );
}

#[test]
fn a_password_is_one_whatever_it_calls_itself() {
    let own = [VALUE, WRITABLE, (UIA_IsPasswordPropertyId, Flag(true))];
    let field = element(UIA_TextControlTypeId, &own);
    assert!(field.role == Role::Edit && field.states.password && field.can_set_value());
    assert!(!WANTED.contains(&UIA_ValueValuePropertyId));
}

#[test]
fn a_document_is_an_editor_a_page_or_a_terminal() {
    let editor = element(UIA_DocumentControlTypeId, &[VALUE, WRITABLE]);
    assert!(editor.can_set_value() && editor.traits.multiline);
    let chrome = (UIA_FrameworkIdPropertyId, Text("Chrome".into()));
    let page = element(UIA_DocumentControlTypeId, &[VALUE, chrome]);
    assert!(page.traits.web_page && !page.traits.has_text);
    let class = (UIA_ClassNamePropertyId, Text("TermControl2".into()));
    let text = (UIA_IsTextPatternAvailablePropertyId, Flag(true));
    let pane = element(UIA_TextControlTypeId, &[class, text]);
    assert!(pane.traits.terminal && pane.traits.has_text && !pane.can_set_value());
}
