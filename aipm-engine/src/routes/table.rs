//! The one list of routes, from which the router, the catalogue and the route finder are made.

use std::sync::LazyLock;

use aipm_client::Result;
use aipm_client::api::{FindRoutes, GetIndex, Index, RouteMatches};

use super::route::Route;
use super::{clipboard, index, machine, records};
use crate::services::{
    Call, act, find, jobs, launch, manage, processes, terminals, text, tree, wait, windows,
};

async fn describe(call: Call, _: GetIndex) -> Result<Index> {
    Ok(index::describe(&call, &TABLE).await)
}

async fn find_routes(_: Call, request: FindRoutes) -> Result<RouteMatches> {
    Ok(index::find_routes(&TABLE, &request.intent))
}

#[rustfmt::skip]
pub(crate) static TABLE: LazyLock<Vec<Route>> = LazyLock::new(|| vec![
    Route::new(find_routes, "aipm_ja_faz", "Finds routes by words; without q, says what works here",
        "health help version saúde ajuda rota versão").or_else::<FindRoutes>(Route::new(describe, "", "", "")),
    Route::new(processes::list, "check_process", "Lists running processes with CPU and memory",
        "program job alive processo programa rodando executando memória"),
    Route::new(windows::list, "list_windows", "Lists open windows with title, place and focus",
        "foreground minimized janela aberta listar título foco"),
    Route::new(terminals::list, "", "Lists the commands under aipm run and the panes of terminals",
        "panes terminais"),
    Route::new(machine::system, "get_system_status", "Gives CPU, RAM, GPU, disks, network and displays",
        "machine monitor space uptime sistema máquina disco rede memória tela"),
    Route::new(machine::taskbar, "get_taskbar", "Lists pinned and running apps",
        "taskbar dock panel barra tarefas fixado aplicativo"),
    Route::new(text::read, "read_window", "Reads the text inside a window, or only what is new",
        "read console terminal output log grep scrollback tmux ler leia texto janela saída conteúdo"),
    Route::new(tree::get, "get_ui_tree", "Gives a window's elements and how they nest",
        "tree structure outline accessibility árvore estrutura elementos janela"),
    Route::new(find::by_name, "ui_find", "Finds elements by name and role",
        "find search button field control achar buscar procurar encontrar botão campo elemento"),
    Route::new(find::at_point, "ui_find_at", "Finds the element at a point of the screen",
        "find pixel coordinates under ponto coordenada posição"),
    Route::new(wait::until, "wait_for", "Waits for a process, file, window, text, element, note or event",
        "wait until finish ended appear poll esperar aguardar terminar acabar aparecer arquivo processo"),
    Route::new(records::events, "get_recent_events", "Lists recent events",
        "history happened notification notificação eventos histórico aconteceu"),
    Route::new(machine::check_file, "check_file", "Says whether a file or folder exists, its size and who writes it",
        "locked download watch arquivo pasta existe tamanho bloqueado"),
    Route::new(act::by_intent, "ui_act", "Clicks, types, selects, checks or scrolls, with real input if need be",
        "click type write fill press button double right hover check expand scroll clicar clique escrever digitar preencher escolher botão marcar rolar"),
    Route::new(jobs::run_steps, "ui_steps", "Does several actions, waits and reads in one call",
        "steps batch sequence form job passos lote sequência formulário").unless_given("job", Route::new(jobs::run, "", "", "")),
    Route::new(act::invoke, "ui_invoke", "Clicks an element behind other windows",
        "click invoke button menu clicar clique botão"),
    Route::new(act::set_value, "ui_set_value", "Sets a field's value behind other windows",
        "type write fill text escrever digitar preencher valor campo"),
    Route::new(act::select_option, "ui_select_option", "Picks an option of a combo box or list",
        "select choose pick dropdown escolher selecionar opção lista"),
    Route::new(act::send_keys, "ui_send_keys", "Types text and presses a key in the front window",
        "keyboard keys shortcut enter type tecla teclado atalho digitar"),
    Route::new(act::drag, "ui_drag", "Drags and drops with the real pointer",
        "drag drop move mouse arrastar soltar mover"),
    Route::new(act::focus, "focus_window", "Brings a window to the front",
        "focus raise activate foco focar frente ativar janela"),
    Route::new(manage::window, "manage_window", "Closes, minimizes, maximizes, restores or moves a window",
        "quit resize fechar minimizar maximizar restaurar mover redimensionar janela"),
    Route::new(launch::app, "launch_app", "Starts an installed app, with a file or URL",
        "launch open run program abrir iniciar executar aplicativo programa"),
    Route::new(clipboard::read_or_write, "clipboard", "Gives or replaces the clipboard's text",
        "copy paste copiar colar área transferência"),
    Route::new(records::knowledge, "get_app_knowledge", "Gives what has worked and failed in an app",
        "recipes learned receita conhecimento aprendido falha"),
    Route::new(records::read_notes, "read_notes", "Reads the notes that agents left",
        "read note noticeboard message ler nota notas mural mensagem recado"),
    Route::new(records::post_note, "post_note", "Leaves a note for other agents",
        "post write notes message handoff nota notas mural mensagem recado avisar"),
    Route::new(records::report_task, "report_task_outcome", "Records how a task went",
        "report outcome telemetry relatar tarefa resultado telemetria"),
    Route::new(records::report_action, "report_action_outcome", "Records an action done by other means",
        "report outcome telemetry relatar ação resultado telemetria"),
    Route::new(records::economy, "get_economy_stats", "Gives the tokens saved over screenshots",
        "economy savings statistics economia estatísticas"),
    Route::new(records::action_stats, "", "Gives successes and failures by app and action",
        "analytics statistics estatísticas ações sucesso"),
    Route::new(records::audit, "get_audit_log", "Lists the latest requests",
        "audit log auditoria registro chamadas"),
    Route::new(records::activity, "", "Lists the agents that have been calling",
        "activity who atividade agentes quem"),
    Route::new(records::verify_ledger, "", "Checks that the ledger of actions is unaltered",
        "verify integrity hash verificar integridade"),
    Route::new(index::forgepilot, "", "Says that ForgePilot is absent: real input is built in", ""),
]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_routes_in_both_languages() {
        for (intent, path) in [
            ("arrastando um item", "/ui/drag"),
            ("ESPERAR o arquivo terminar", "/wait"),
            ("arvore da janela", "/ui/tree"),
            ("what does the console say", "/window/text"),
            ("wait until the file is there", "/wait"),
        ] {
            assert_eq!(index::best_for(&TABLE, intent)[0].path, path, "{intent}");
        }
        assert!(index::best_for(&TABLE, "the zebra").is_empty());
    }
}
