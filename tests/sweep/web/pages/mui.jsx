import * as M from "@mui/material";
import { DateCalendar, DatePicker, LocalizationProvider, TimeField } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { RichTreeView } from "@mui/x-tree-view/RichTreeView";
import dayjs from "dayjs";
import { useState } from "react";
import { closing, follow, onEnter, ticked, toggled, typed } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const second = (handle) => (_, value) => handle(value);
const menuItem = (it) => (
  <M.MenuItem key={it} value={it}>
    {it}
  </M.MenuItem>
);

const Field = ({ p, ...more }) => (
  <M.TextField fullWidth label={p.label} value={p.value ?? ""} onChange={typed(p.set)} {...more} />
);

const Group = ({ p, children }) => (
  <M.FormControl component="fieldset">
    <M.FormLabel component="legend" id={p.id}>
      {p.label}
    </M.FormLabel>
    {children}
  </M.FormControl>
);

const Select = ({ p, children = p.options.map(menuItem), ...more }) => (
  <M.FormControl fullWidth>
    <M.InputLabel id={p.id}>{p.label}</M.InputLabel>
    <M.Select labelId={p.id} label={p.label} value={p.value ?? ""} onChange={typed(p.pick)} {...more}>
      {children}
    </M.Select>
  </M.FormControl>
);

const Autocomplete = ({ p, ...more }) => (
  <M.Autocomplete
    options={p.options ?? []}
    renderInput={(input) => <M.TextField {...input} label={p.label} />}
    {...more}
  />
);

const Toggles = ({ p, ...more }) => (
  <M.ToggleButtonGroup aria-label={p.label} value={p.value} onChange={second(p.pick)} {...more}>
    {p.options.map((it) => (
      <M.ToggleButton key={it} value={it}>
        {it}
      </M.ToggleButton>
    ))}
  </M.ToggleButtonGroup>
);

const Slider = ({ p, ...more }) => (
  <>
    <M.Typography id={p.id}>{p.label}</M.Typography>
    <M.Slider step={p.step} value={p.value} onChange={second(p.set)} {...more} />
  </>
);

/** Pickers hold dates that are still being typed, of which only the whole ones are told. */
function Picker({ p, Kind, format = "YYYY-MM-DD", day = "", ...more }) {
  const onChange = (date) => p.set(date?.isValid() ? date.format(format) : null);
  const [initial] = useState(p.value && dayjs(day + p.value));
  return <Kind label={p.label} defaultValue={initial} onChange={onChange} {...more} />;
}

const Tree = ({ p, ...more }) => (
  <RichTreeView
    aria-label={p.label}
    items={p.options}
    getItemId={(it) => it.value}
    expandedItems={p.expanded}
    onExpandedItemsChange={second(p.pickAs("expanded"))}
    onSelectedItemsChange={second(p.pick)}
    expansionTrigger="iconContainer"
    {...more}
  />
);

/** A button, and what `children` makes of the button as an anchor. */
function Opener({ p, children, ...more }) {
  const [anchor, setAnchor] = useState(null);
  return (
    <>
      <M.Button ref={setAnchor} id={p.id} variant="outlined" onClick={() => p.setOpen(true)} {...more}>
        {p.label}
      </M.Button>
      {children({ open: p.open, onClose: () => p.setOpen(false) }, anchor)}
    </>
  );
}

const commands = (p) =>
  p.options.map((it) => (
    <M.MenuItem key={it} onClick={closing(p, it)}>
      {it}
    </M.MenuItem>
  ));

const answers = (p, names) => (
  <M.DialogActions>
    {names.map((it) => (
      <M.Button key={it} onClick={closing(p, it)}>
        {it}
      </M.Button>
    ))}
  </M.DialogActions>
);

const form = (p) => (
  <>
    <M.DialogTitle>{p.title}</M.DialogTitle>
    <M.DialogContent>
      <Field p={p} label={p.field} margin="dense" />
    </M.DialogContent>
    {answers(p, ["Cancel", "Apply"])}
  </>
);

const widgets = {
  button: (p) => (
    <M.Button variant="contained" onClick={() => p.press(p.label)}>
      {p.label}
    </M.Button>
  ),
  icon_button: (p) => (
    <M.IconButton aria-label={p.label} onClick={() => p.press(p.label)}>
      {p.icon}
    </M.IconButton>
  ),
  link: (p) => (
    <M.Link href="#" onClick={follow(p.press, p.label)}>
      {p.label}
    </M.Link>
  ),
  breadcrumbs: (p) => (
    <M.Breadcrumbs aria-label="breadcrumb">
      {p.options.map((it) => (
        <M.Link key={it} href="#" onClick={follow(p.press, it)}>
          {it}
        </M.Link>
      ))}
    </M.Breadcrumbs>
  ),
  toggle: (p) => (
    <M.ToggleButton value="on" selected={p.value} onChange={() => p.set(!p.value)}>
      {p.label}
    </M.ToggleButton>
  ),
  chip: (p) => <M.Chip label={p.label} color={p.value ? "primary" : "default"} onClick={() => p.set(!p.value)} />,
  tooltip: (p) => (
    <M.Tooltip describeChild title={p.tip} onOpen={() => p.setOpen(true)} onClose={() => p.setOpen(false)}>
      <M.Button>{p.label}</M.Button>
    </M.Tooltip>
  ),
  toast: (p) => (
    <Opener p={p}>
      {(popup) => (
        <M.Snackbar
          {...popup}
          message={p.message}
          action={<M.Button onClick={closing(p, p.action)}>{p.action}</M.Button>}
        />
      )}
    </Opener>
  ),

  checkbox: (p) => (
    <M.FormControlLabel label={p.label} control={<M.Checkbox checked={p.value} onChange={ticked(p.set)} />} />
  ),
  switch: (p) => (
    <M.FormControlLabel label={p.label} control={<M.Switch checked={p.value} onChange={ticked(p.set)} />} />
  ),
  radios: (p) => (
    <Group p={p}>
      <M.RadioGroup aria-labelledby={p.id} value={p.value} onChange={second(p.pick)}>
        {p.options.map((it) => (
          <M.FormControlLabel key={it} value={it} label={it} control={<M.Radio />} />
        ))}
      </M.RadioGroup>
    </Group>
  ),
  checkboxes: (p) => (
    <Group p={p}>
      <M.FormGroup row>
        {p.options.map((it) => (
          <M.FormControlLabel
            key={it}
            label={it}
            control={<M.Checkbox checked={p.value.includes(it)} onChange={() => p.pick(toggled(p.value, it))} />}
          />
        ))}
      </M.FormGroup>
    </Group>
  ),
  segmented: (p) => <Toggles p={p} exclusive />,
  toggles: (p) => <Toggles p={p} />,
  slider: (p) => <Slider p={p} aria-labelledby={p.id} />,
  range: (p) => <Slider p={p} getAriaLabel={(index) => p.thumbs[index]} />,
  rating: (p) => (
    <>
      <M.Typography component="legend">{p.label}</M.Typography>
      <M.Rating name={p.id} value={p.value} onChange={second(p.pick)} />
    </>
  ),

  text: (p) => <Field p={p} type={p.type} />,
  prefixed: (p) => (
    <Field
      p={p}
      slotProps={{ input: { startAdornment: <M.InputAdornment position="start">{p.prefix}</M.InputAdornment> } }}
    />
  ),
  search: (p) => <Field p={p} type="search" onKeyDown={onEnter(p.press)} />,
  password: (p) => <Field p={p} type="password" />,
  textarea: (p) => <Field p={p} multiline minRows={2} />,
  number: (p) => <Field p={p} type="number" />,
  tags: (p) => <Autocomplete p={p} multiple freeSolo value={p.value} onChange={second(p.set)} />,

  select: (p) => <Select p={p} />,
  long: (p) => <Select p={p} />,
  grouped: (p) => (
    <Select p={p}>
      {Object.entries(p.groups).flatMap(([name, options]) => [
        <M.ListSubheader key={name}>{name}</M.ListSubheader>,
        ...options.map(menuItem),
      ])}
    </Select>
  ),
  native: (p) => (
    <M.FormControl fullWidth>
      <M.InputLabel variant="standard" htmlFor={p.id}>
        {p.label}
      </M.InputLabel>
      <M.NativeSelect inputProps={{ id: p.id }} value={p.value} onChange={typed(p.set)}>
        {p.options.map((it) => (
          <option key={it}>{it}</option>
        ))}
      </M.NativeSelect>
    </M.FormControl>
  ),
  multiple: (p) => <Select p={p} multiple />,
  // Emptying the field on the way to another choice clears the value, which is no wrong choice.
  searchable: (p) => <Autocomplete p={p} value={p.value} onChange={(_, it) => (it ? p.pick(it) : p.set(null))} />,
  autocomplete: (p) => (
    <Autocomplete p={p} freeSolo inputValue={p.value} onInputChange={(event, text) => event && p.set(text)} />
  ),

  date: (p) => <Picker p={p} Kind={DatePicker} />,
  time: (p) => <Picker p={p} Kind={TimeField} format="HH:mm" day="2031-03-10T" ampm={false} />,
  date_popup: (p) => <Picker p={p} Kind={DatePicker} desktopModeMediaQuery="@media all" />,
  calendar: (p) => (
    <Picker p={p} Kind={DateCalendar} onMonthChange={(date) => p.tell("month", date.format("YYYY-MM"))} />
  ),

  tabs: (p) => (
    <M.Tabs aria-label={p.label} value={p.value} onChange={second(p.pick)}>
      {p.options.map((it) => (
        <M.Tab key={it} value={it} label={it} />
      ))}
    </M.Tabs>
  ),
  accordion: (p) =>
    p.options.map((it) => (
      <M.Accordion key={it} expanded={p.value.includes(it)} onChange={() => p.pick(toggled(p.value, it))}>
        <M.AccordionSummary>{it}</M.AccordionSummary>
        <M.AccordionDetails>Write to us within thirty days.</M.AccordionDetails>
      </M.Accordion>
    )),
  side_menu: (p) => (
    <M.List component="nav" aria-label={p.label}>
      {p.options.map((it) => (
        <M.ListItemButton key={it} selected={it === p.value} onClick={() => p.pick(it)}>
          <M.ListItemText primary={it} />
        </M.ListItemButton>
      ))}
    </M.List>
  ),
  pagination: (p) => <M.Pagination count={12} page={p.value} onChange={second(p.pick)} />,
  stepper: (p) => (
    <M.Stepper nonLinear activeStep={p.options.indexOf(p.value)}>
      {p.options.map((it) => (
        <M.Step key={it}>
          <M.StepButton onClick={() => p.pick(it)}>{it}</M.StepButton>
        </M.Step>
      ))}
    </M.Stepper>
  ),
  tree: (p) => <Tree p={p} />,
  check_tree: (p) => <Tree p={p} multiSelect checkboxSelection />,

  menu: (p) => (
    <Opener p={p} aria-haspopup="true" aria-expanded={p.open ? "true" : undefined}>
      {(popup, anchor) => (
        <M.Menu {...popup} anchorEl={anchor} slotProps={{ list: { "aria-labelledby": p.id } }}>
          {commands(p)}
        </M.Menu>
      )}
    </Opener>
  ),
  context_menu(p) {
    const [position, setPosition] = useState();
    function onContextMenu(event) {
      event.preventDefault();
      setPosition({ left: event.clientX + 2, top: event.clientY - 6 });
      p.setOpen(true);
    }
    return (
      <>
        <div className="sweep-area" onContextMenu={onContextMenu}>
          {p.label}
        </div>
        <M.Menu
          open={p.open}
          onClose={() => p.setOpen(false)}
          anchorReference="anchorPosition"
          anchorPosition={position}
        >
          {commands(p)}
        </M.Menu>
      </>
    );
  },
  dialog: (p) => <Opener p={p}>{(popup) => <M.Dialog {...popup}>{form(p)}</M.Dialog>}</Opener>,
  drawer: (p) => (
    <Opener p={p}>
      {(popup) => (
        <M.Drawer {...popup} anchor="right">
          {form(p)}
        </M.Drawer>
      )}
    </Opener>
  ),
  popover: (p) => (
    <Opener p={p}>
      {(popup, anchor) => (
        <M.Popover {...popup} anchorEl={anchor}>
          {form(p)}
        </M.Popover>
      )}
    </Opener>
  ),
  confirm: (p) => (
    <Opener p={p}>
      {(popup) => (
        <M.Dialog {...popup}>
          <M.DialogTitle>{p.question}</M.DialogTitle>
          {answers(p, ["Keep editing", "Discard"])}
        </M.Dialog>
      )}
    </Opener>
  ),

  table: (p) => (
    <M.Table aria-label={p.label}>
      <M.TableHead>
        <M.TableRow>
          <M.TableCell />
          {["Name", "Customer", "Amount"].map((it) => (
            <M.TableCell key={it}>
              <M.TableSortLabel
                active={p.order === it.toLowerCase()}
                onClick={() => p.pickAs("order")(it.toLowerCase())}
              >
                {it}
              </M.TableSortLabel>
            </M.TableCell>
          ))}
          <M.TableCell />
        </M.TableRow>
      </M.TableHead>
      <M.TableBody>
        {p.rows
          .toSorted((a, b) => (a[p.order] > b[p.order]) - (a[p.order] < b[p.order]))
          .map((row, index) => (
            <M.TableRow key={row.name} hover selected={p.value.includes(row.name)}>
              <M.TableCell padding="checkbox">
                <M.Checkbox
                  checked={p.value.includes(row.name)}
                  onChange={() => p.pick(toggled(p.value, row.name))}
                  slotProps={{ input: { "aria-labelledby": p.id + index } }}
                />
              </M.TableCell>
              <M.TableCell component="th" scope="row" id={p.id + index}>
                {row.name}
              </M.TableCell>
              <M.TableCell>{row.customer}</M.TableCell>
              <M.TableCell>{row.amount}</M.TableCell>
              <M.TableCell>
                <M.Button onClick={() => p.press(`Edit ${row.name}`)}>Edit</M.Button>
              </M.TableCell>
            </M.TableRow>
          ))}
      </M.TableBody>
    </M.Table>
  ),
};

serve(widgets, ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}>{children}</LocalizationProvider>);
