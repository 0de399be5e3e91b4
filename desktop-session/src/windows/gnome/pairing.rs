//! Works out which of the things that the shell draws is which app's frame. Nothing links the two
//! but their sizes and the focus, so a frame that fits several gets no place.

use std::collections::HashMap;

use super::accessibility::{Actor, Frame, Scene};
use crate::{
    Rect, Window,
    windows::stack::{Role, Stack, Surface},
};

/// The most that shadows add to a width, and that a title bar adds to a height beyond that.
const MAX_SHADOWS: u32 = 130;
const MAX_TITLE_BAR: u32 = 50;
const MIN_TITLE_BAR: u32 = 20;

/// The actor of each frame, remembered from when it could be told.
#[derive(Debug, Default)]
pub(super) struct Pairs(HashMap<u64, String>);

impl Pairs {
    pub(super) fn stack(
        &mut self,
        scene: Scene,
        x11: Vec<Window>,
        point: Option<[i32; 2]>,
    ) -> Stack {
        let Scene { actors, mut frames, is_replaced, .. } = scene;
        frames.retain(|frame| x11.iter().all(|window| window.pid != Some(frame.pid)));
        self.update(&actors, &frames);

        let mut x11: Vec<_> = x11.into_iter().map(x11_surface).collect();
        let mut surfaces = Vec::new();
        for actor in &actors {
            let is_inside = |it: &mut Surface| {
                actor.is_x11
                    && !it.hidden
                    && actor.buffer.is_some_and(|buffer| is_snug(it.rect, buffer))
            };
            let is_paired = |frame: &mut Frame| self.0.get(&frame.id) == Some(&actor.path);
            let paired = frames.extract_if(.., is_paired).next();
            let known = match paired {
                Some(frame) => {
                    Some(frame_surface(frame, actor.buffer, actor.buffer.is_none() && !is_replaced))
                }
                None => x11
                    .extract_if(.., is_inside)
                    .next()
                    .map(|it| Surface { frame: with_title_bar(it.rect, actor.buffer), ..it }),
            };
            surfaces.extend(
                known.or(actor.buffer.map(|frame| Surface { frame, ..Surface::default() })),
            );
        }
        let is_hit =
            |it: &&Surface| point.is_some_and(|[x, y]| !it.hidden && it.frame.contains(x, y));
        let hit = surfaces.iter().find(is_hit).map(|it| it.id);

        // Chromium has nameless frames that are no windows.
        for frame in frames.into_iter().filter(|it| !it.title.is_empty()) {
            let may_be_shown =
                is_replaced || actors.iter().any(|it| it.buffer.is_some() && may_fit(&frame, it));
            let hidden = !may_be_shown && actors.iter().any(|it| it.buffer.is_none());
            surfaces.push(frame_surface(frame, None, hidden));
        }
        surfaces.extend(x11.into_iter().map(|it| Surface { rect: Rect::default(), ..it }));
        Stack { surfaces, grabbed: is_replaced, hit }
    }

    fn update(&mut self, actors: &[Actor], frames: &[Frame]) {
        self.0.retain(|&id, path| {
            let (frame, actor) =
                (frames.iter().find(|it| it.id == id), actors.iter().find(|it| it.path == *path));
            frame.zip(actor).is_some_and(|(frame, actor)| may_fit(frame, actor))
        });
        // The window with the keyboard was raised, so only a menu or a pinned window is above it.
        let mut active = frames.iter().filter(|it| it.is_active);
        if let (Some(frame), None) = (active.next(), active.next())
            && !self.0.contains_key(&frame.id)
        {
            let topmost = self.free(actors).find(|it| it.buffer.is_some() && may_fit(frame, it));
            self.0.extend(topmost.map(|actor| (frame.id, actor.path.clone())));
        }
        while let Some((id, path)) = self.next_by_elimination(actors, frames) {
            self.0.insert(id, path);
        }
    }

    /// A frame that only one actor can be, if no other frame is in that case for the same actor.
    fn next_by_elimination(&self, actors: &[Actor], frames: &[Frame]) -> Option<(u64, String)> {
        let only_actor = |frame: &Frame| {
            let mut fitting = self.free(actors).filter(|it| may_fit(frame, it));
            let only = fitting.next().filter(|_| fitting.next().is_none())?;
            Some((frame.id, only.path.clone()))
        };
        let unpaired = frames.iter().filter(|it| !self.0.contains_key(&it.id));
        let claims: Vec<_> = unpaired.filter_map(only_actor).collect();
        let is_alone =
            |claim: &&(u64, String)| claims.iter().filter(|it| it.1 == claim.1).count() == 1;
        claims.iter().find(is_alone).cloned()
    }

    fn free<'a>(&self, actors: &'a [Actor]) -> impl Iterator<Item = &'a Actor> {
        actors.iter().filter(|actor| self.0.values().all(|path| *path != actor.path))
    }
}

/// An actor that is not shown has no size, and so may be any frame's.
fn may_fit(frame: &Frame, actor: &Actor) -> bool {
    !actor.is_x11 && actor.buffer.is_none_or(|buffer| is_larger_by_decorations(frame.rect, buffer))
}

fn is_larger_by_decorations(inner: Rect, outer: Rect) -> bool {
    let excess = outer.w.checked_sub(inner.w).zip(outer.h.checked_sub(inner.h));
    excess.is_some_and(|(w, h)| w <= MAX_SHADOWS && (w..=w + MAX_TITLE_BAR).contains(&h))
}

fn is_snug(inner: Rect, outer: Rect) -> bool {
    inner.intersect(outer) == Some(inner) && is_larger_by_decorations(inner, outer)
}

/// Where a frame's content is in its buffer. Toolkits do not say, so this goes by their shadows.
fn content(frame: &Frame, buffer: Rect) -> Rect {
    let (wider, taller) = (buffer.w - frame.rect.w, buffer.h - frame.rect.h);
    let top = match (wider, taller) {
        // In GTK 3 the frame includes the shadow, and its title bar spans the rest.
        (0, 0) => {
            let margins = frame.contents.map(|it| it.margins_in(frame.rect));
            let is_shadow = |&[left, right, top, _]: &[i32; 4]| {
                left == right && (1..=70).contains(&left) && top <= left
            };
            let [side, _, top, _] = margins.filter(is_shadow).unwrap_or_default();
            // The last child may have a margin of its own, but a shadow is only shifted down.
            return buffer.grown([-side, -side, -top, top - 2 * side]);
        }
        // GTK 3's shadow around Firefox, GTK 4's, and libadwaita's.
        (52, 52) => 23,
        (28, 29) => 12,
        (122, 122) => 55,
        // Qt leaves out the title bar that it draws.
        _ if taller >= wider + MIN_TITLE_BAR => taller - wider / 2,
        _ => taller / 2,
    };
    Rect { x: buffer.x + (wider / 2).cast_signed(), y: buffer.y + top.cast_signed(), ..frame.rect }
}

/// Shadows add as much to a height as to a width, so the rest is a title bar.
fn with_title_bar(content: Rect, buffer: Option<Rect>) -> Rect {
    let excess = buffer.map_or(0, |it| {
        it.h.saturating_sub(content.h).saturating_sub(it.w.saturating_sub(content.w))
    });
    content.grown([0, 0, if excess < MIN_TITLE_BAR { 0 } else { excess.cast_signed() }, 0])
}

fn frame_surface(frame: Frame, buffer: Option<Rect>, hidden: bool) -> Surface {
    let rect = buffer.map(|buffer| content(&frame, buffer)).unwrap_or_default();
    Surface {
        id: frame.id,
        role: Role::Window,
        pid: Some(frame.pid),
        focused: frame.is_active,
        frame: with_title_bar(rect, buffer),
        rect,
        hidden,
        title: frame.title,
        ..Surface::default()
    }
}

fn x11_surface(window: Window) -> Surface {
    let Window {
        id,
        title,
        pid,
        rect,
        frame,
        focused,
        minimized: hidden,
        elsewhere,
        maximized,
        splash,
        ..
    } = window;
    let role = if splash { Role::Splash } else { Role::Window };
    Surface {
        id: id.0,
        role,
        title,
        pid,
        rect,
        frame,
        focused,
        hidden,
        elsewhere,
        maximized,
        ..Surface::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(id: u64, is_active: bool) -> Frame {
        let mut frame = Frame::default();
        (frame.id, frame.title, frame.is_active) = (id, "title".into(), is_active);
        frame.rect = Rect::new(0, 0, 400, 300);
        frame
    }

    fn actor(x: i32) -> Actor {
        Actor { path: x.to_string(), buffer: Some(Rect::new(x, 0, 428, 329)), is_x11: false }
    }

    /// The id and left edge of each window.
    fn places(pairs: &mut Pairs, actors: &[Actor], frames: &[Frame]) -> Vec<(u64, Option<i32>)> {
        let scene = Scene { actors: actors.into(), frames: frames.into(), ..Scene::default() };
        let windows = pairs.stack(scene, Vec::new(), None).windows();
        windows.iter().map(|it| (it.id.0, (it.rect.w > 0).then_some(it.rect.x))).collect()
    }

    #[test]
    fn twins_get_places_once_one_has_had_the_focus() {
        let (mut pairs, actors) = (Pairs::default(), [actor(100), actor(900)]);
        let idle = [frame(1, false), frame(2, false)];
        assert_eq!(places(&mut pairs, &actors, &idle), [(1, None), (2, None)]);
        let placed = [(2, Some(114)), (1, Some(914))];
        assert_eq!(places(&mut pairs, &actors, &[frame(1, false), frame(2, true)]), placed);
        assert_eq!(places(&mut pairs, &actors, &idle), placed);
    }

    #[test]
    fn a_minimised_frame_does_not_get_the_place_of_an_app_that_says_nothing() {
        let actors = [actor(100), Actor { buffer: None, ..actor(900) }];
        assert_eq!(places(&mut Pairs::default(), &actors, &[frame(1, false)]), [(1, None)]);
    }

    #[test]
    fn what_belongs_to_no_frame_covers_and_takes_the_click() {
        let menu = Actor { buffer: Some(Rect::new(120, 20, 50, 50)), ..actor(0) };
        let hit = |point| {
            let scene = Scene {
                actors: vec![menu.clone(), actor(100)],
                frames: vec![frame(1, true)],
                ..Scene::default()
            };
            Pairs::default().stack(scene, Vec::new(), Some(point)).window_hit().map(|it| it.0)
        };
        assert_eq!([hit([130, 30]), hit([300, 30]), hit([105, 30])], [None, Some(1), None]);
    }
}
