use std::{io, path::PathBuf};

use swayipc_types::{CommandType, Node};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
};

use super::{Stacked, WindowSource};
use crate::{BoxFuture, Error, ErrorKind, Rect, Result};

const MAX_REPLY: u32 = 64 << 20;

/// Sway's IPC, at this socket.
pub(crate) struct Sway(pub(crate) PathBuf);

impl Sway {
    async fn tree(&self) -> io::Result<Node> {
        let mut socket = UnixStream::connect(&self.0).await?;
        socket.write_all(&CommandType::GetTree.encode()).await?;
        let (mut magic, mut length, mut kind) = ([0; 6], [0; 4], [0; 4]);
        for field in [&mut magic[..], &mut length, &mut kind] {
            socket.read_exact(field).await?;
        }
        let mut payload = vec![0; u32::from_ne_bytes(length).min(MAX_REPLY) as usize];
        socket.read_exact(&mut payload).await?;
        // The parser's own message could quote a window's title.
        let reply = CommandType::GetTree.decode((u32::from_ne_bytes(kind), payload));
        reply.map_err(|_| io::Error::other("its reply is not a tree"))
    }
}

impl WindowSource for Sway {
    fn stack(&self) -> BoxFuture<'_, Result<Vec<Stacked>>> {
        Box::pin(async {
            let tree = self.tree().await.map_err(|error| {
                let message = format!("cannot ask Sway at {}: {error}", self.0.display());
                Error::new(ErrorKind::NoDisplay, message)
                    .with_next_action("Set SWAYSOCK to the socket of the running Sway.")
            })?;
            let mut windows = Vec::new();
            collect(&tree, false, &mut windows);
            // Sway lists from the bottom up, and marks what a full-screen window hides invisible.
            windows.sort_by_key(|&(floating, _)| floating);
            Ok(windows.into_iter().rev().map(|(_, window)| window).collect())
        })
    }
}

fn collect(node: &Node, floating: bool, windows: &mut Vec<(bool, Stacked)>) {
    if let Some(visible) = node.visible {
        let size = |side: i32| side.max(0).unsigned_abs();
        let rect =
            Rect::new(node.rect.x, node.rect.y, size(node.rect.width), size(node.rect.height));
        let title_bar = Rect { y: rect.y.saturating_sub(node.deco_rect.height), ..rect };
        let footprint = visible.then_some(if floating { rect.union(title_bar) } else { rect });
        windows.push((floating, Stacked { id: node.id.unsigned_abs().into(), rect, footprint }));
    }
    node.nodes.iter().for_each(|child| collect(child, floating, windows));
    node.floating_nodes.iter().for_each(|child| collect(child, true, windows));
}
