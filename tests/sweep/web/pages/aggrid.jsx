import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { embedded } from "./shared/embedded.jsx";
import { serve } from "./shared/questions.js";

ModuleRegistry.registerModules([AllCommunityModule]);

function grid(element, p) {
  function cancelButton({ data }) {
    const onclick = () => p.press(`Cancel ${data.order}`);
    return Object.assign(document.createElement("button"), { textContent: "Cancel", onclick });
  }
  const cellOf = (event) => `${event.data.order} ${event.column.getId()}`;
  const api = createGrid(element, {
    rowData: structuredClone(p.rows),
    defaultColDef: { flex: 1, floatingFilter: true },
    columnDefs: [
      { field: "order", filter: true },
      { field: "country", filter: true, editable: true },
      { field: "amount", editable: true },
      {
        field: "status",
        editable: true,
        cellEditor: "agSelectCellEditor",
        cellEditorParams: { values: ["Open", "Packed", "Shipped"] },
      },
      { field: "paid", editable: true },
      { headerName: "Action", cellRenderer: cancelButton },
    ],
    rowSelection: { mode: "multiRow", enableClickSelection: true },
    pagination: true,
    paginationPageSize: 50,
    preventDefaultOnContextMenu: true,
    onSelectionChanged: () => p.pickAs("selected")(api.getSelectedRows().map((it) => it.order)),
    onCellValueChanged: (event) => p.tell(cellOf(event), event.newValue, [cellOf(event)]),
    onCellEditingStarted: (event) => p.setOpen(`editing ${cellOf(event)}`),
    onCellEditingStopped: () => p.setOpen(false),
    onCellDoubleClicked: (event) => event.colDef.editable || p.press(`Open ${event.data.order}`),
    onCellContextMenu: (event) => p.press(`Menu of ${event.data.order}`),
    onSortChanged: () =>
      p.pickAs("order")(
        api
          .getColumnState()
          .filter((it) => it.sort)
          .map((it) => `${it.colId} ${it.sort}`),
      ),
    onFilterChanged: () => p.tell("filter", api.getFilterModel()),
    onPaginationChanged: (event) =>
      (event.newPage || event.newPageSize) &&
      p.tell("page", [api.paginationGetCurrentPage(), api.paginationGetPageSize()]),
  });
  return () => api.destroy();
}

serve({ grid: embedded(grid, { height: 680 }) });
