import * as M from "@mantine/core";
import "@mantine/core/styles.css";
import { DateInput, DatePicker, DatePickerInput, TimePicker } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { useEffect } from "react";
import { closing, follow, onEnter, ticked, toggled, typed } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const labelled = (Kind, props) => (p) => <Kind label={p.label} value={p.value} onChange={p.set} {...props?.(p)} />;
const input = (Kind, props) => labelled(Kind, (p) => ({ onChange: typed(p.set), ...props?.(p) }));
const select = (Kind, props) => labelled(Kind, (p) => ({ data: p.options, onChange: p.pick, ...props?.(p) }));
const captioned = (Kind, props) => (p) => (
  <>
    <M.Text size="sm">{p.label}</M.Text>
    <Kind value={p.value} onChange={p.set} {...props?.(p)} />
  </>
);
const group = (Kind) => (p) => (
  <Kind.Group label={p.label} value={p.value} onChange={p.pick}>
    <M.Group>
      {p.options.map((it) => (
        <Kind key={it} value={it} label={it} />
      ))}
    </M.Group>
  </Kind.Group>
);

const commands = (p, names) =>
  names.map((it) => (
    <M.Menu.Item key={it} onClick={() => p.press(it)}>
      {it}
    </M.Menu.Item>
  ));

const Menu = ({ p, children, ...more }) => (
  <M.Menu opened={p.open} onChange={p.setOpen} {...more}>
    <M.Menu.Target>
      <M.Button>{p.label}</M.Button>
    </M.Menu.Target>
    <M.Menu.Dropdown>
      {commands(p, p.options)}
      {children}
    </M.Menu.Dropdown>
  </M.Menu>
);

const answers = (p, names) => (
  <M.Group mt="md">
    {names.map((it) => (
      <M.Button key={it} onClick={closing(p, it)}>
        {it}
      </M.Button>
    ))}
  </M.Group>
);

const form = (p) => (
  <>
    <M.TextInput label={p.field} value={p.value ?? ""} onChange={typed(p.set)} />
    {answers(p, ["Cancel", "Apply"])}
  </>
);

const Overlay = ({ p, Kind, title = p.title, children = form(p) }) => (
  <>
    <M.Button onClick={() => p.setOpen(true)}>{p.label}</M.Button>
    <Kind opened={p.open} onClose={() => p.setOpen(false)} title={title}>
      {children}
    </Kind>
  </>
);

/** A tooltip has no handlers, so its content tells when it is shown. */
function Tip({ p }) {
  useEffect(() => {
    p.setOpen(true);
    return () => void p.setOpen(false);
  }, []);
  return p.tip;
}

const widgets = {
  button: (p) => <M.Button onClick={() => p.press(p.label)}>{p.label}</M.Button>,
  icon_button: (p) => (
    <M.ActionIcon aria-label={p.label} onClick={() => p.press(p.label)}>
      {p.icon}
    </M.ActionIcon>
  ),
  link: (p) => (
    <M.Anchor href="#" onClick={follow(p.press, p.label)}>
      {p.label}
    </M.Anchor>
  ),
  breadcrumbs: (p) => (
    <M.Breadcrumbs>
      {p.options.map((it) => (
        <M.Anchor key={it} href="#" onClick={follow(p.press, it)}>
          {it}
        </M.Anchor>
      ))}
    </M.Breadcrumbs>
  ),
  toggle: (p) => (
    <M.Toggle autoWidth active={p.value} onActiveChange={p.set}>
      {p.label}
    </M.Toggle>
  ),
  chip: (p) => (
    <M.Chip checked={p.value} onChange={p.set}>
      {p.label}
    </M.Chip>
  ),
  tooltip: (p) => (
    <M.Tooltip label={<Tip p={p} />}>
      <M.Button>{p.label}</M.Button>
    </M.Tooltip>
  ),
  toast: (p) => (
    <>
      <M.Button onClick={() => p.setOpen(true)}>{p.label}</M.Button>
      {p.open && (
        <M.Notification title={p.message} onClose={() => p.setOpen(false)}>
          {answers(p, [p.action])}
        </M.Notification>
      )}
    </>
  ),

  checkbox: (p) => <M.Checkbox label={p.label} checked={p.value} onChange={ticked(p.set)} />,
  switch: (p) => <M.Switch label={p.label} checked={p.value} onChange={ticked(p.set)} />,
  radios: group(M.Radio),
  checkboxes: group(M.Checkbox),
  segmented: captioned(M.SegmentedControl, (p) => ({ data: p.options, onChange: p.pick })),
  toggles: (p) => (
    <M.Chip.Group multiple value={p.value} onChange={p.pick}>
      <M.Group>
        {p.options.map((it) => (
          <M.Chip key={it} value={it}>
            {it}
          </M.Chip>
        ))}
      </M.Group>
    </M.Chip.Group>
  ),
  slider: captioned(M.Slider, (p) => ({ step: p.step, thumbLabel: p.label })),
  range: captioned(M.RangeSlider, (p) => ({ step: p.step, thumbFromLabel: p.thumbs[0], thumbToLabel: p.thumbs[1] })),
  rating: captioned(M.Rating, (p) => ({ onChange: p.pick })),

  text: input(M.TextInput, (p) => ({ type: p.type })),
  prefixed: input(M.TextInput, (p) => ({ leftSection: p.prefix, leftSectionWidth: 70 })),
  search: input(M.TextInput, (p) => ({ type: "search", onKeyDown: onEnter(p.press) })),
  password: input(M.PasswordInput),
  textarea: input(M.Textarea, () => ({ autosize: true, minRows: 2 })),
  number: labelled(M.NumberInput, (p) => ({ value: p.value ?? "" })),
  money: labelled(M.NumberInput, () => ({ prefix: "$", thousandSeparator: "," })),
  masked: (p) => <M.MaskInput label={p.label} mask={p.mask} onChangeRaw={p.set} />,
  code: captioned(M.PinInput, (p) => ({ length: 6, type: "number", oneTimeCode: true, ariaLabel: p.label })),
  tags: labelled(M.TagsInput),
  color: labelled(M.ColorInput),

  select: select(M.Select),
  long: select(M.Select),
  grouped: select(M.Select, (p) => ({ data: Object.entries(p.groups).map(([group, items]) => ({ group, items })) })),
  native: input(M.NativeSelect, (p) => ({ data: p.options })),
  multiple: select(M.MultiSelect),
  searchable: select(M.Select, () => ({ searchable: true })),
  autocomplete: select(M.Autocomplete, (p) => ({ onChange: p.set })),
  cascader: select(M.Cascader),
  tree_select: select(M.TreeSelect, () => ({ defaultExpandAll: true })),

  date: labelled(DateInput),
  time: labelled(TimePicker, (p) => ({ value: p.value ?? "" })),
  date_popup: labelled(DatePickerInput),
  calendar: captioned(DatePicker, (p) => ({ defaultDate: p.value })),

  tabs: (p) => (
    <M.Tabs value={p.value} onChange={p.pick}>
      <M.Tabs.List>
        {p.options.map((it) => (
          <M.Tabs.Tab key={it} value={it}>
            {it}
          </M.Tabs.Tab>
        ))}
      </M.Tabs.List>
      {p.options.map((it) => (
        <M.Tabs.Panel key={it} value={it}>
          Nothing here yet.
        </M.Tabs.Panel>
      ))}
    </M.Tabs>
  ),
  accordion: (p) => (
    <M.Accordion multiple value={p.value} onChange={p.pick}>
      {p.options.map((it) => (
        <M.Accordion.Item key={it} value={it}>
          <M.Accordion.Control>{it}</M.Accordion.Control>
          <M.Accordion.Panel>Write to us within thirty days.</M.Accordion.Panel>
        </M.Accordion.Item>
      ))}
    </M.Accordion>
  ),
  side_menu: (p) =>
    p.options.map((it) => (
      <M.NavLink key={it} href="#" label={it} active={it === p.value} onClick={follow(p.pick, it)} />
    )),
  pagination: (p) => (
    <M.Pagination
      size="sm"
      total={12}
      value={p.value}
      onChange={p.pick}
      getControlProps={(it) => ({ "aria-label": it === "next" ? "Next" : "Previous" })}
    />
  ),
  stepper: (p) => (
    <M.Stepper size="xs" active={p.options.indexOf(p.value)} onStepClick={(index) => p.pick(p.options[index])}>
      {p.options.map((it) => (
        <M.Stepper.Step key={it} label={it} />
      ))}
    </M.Stepper>
  ),
  collapsible: (p) => (
    <M.Spoiler maxHeight={24} showLabel={p.label} hideLabel="Hide" expanded={p.open} onExpandedChange={p.setOpen}>
      Retries
      <br />
      Timeouts
      <br />
      Proxies
    </M.Spoiler>
  ),
  tree(p) {
    const tree = M.useTree({
      initialExpandedState: M.getTreeExpandedState(p.options, p.expanded),
      onNodeExpand: (name) => p.tell(name, "expanded", [name]),
      onNodeCollapse: (name) => p.tell(name, "collapsed", [name]),
      selectedState: p.value ?? undefined,
      onSelectedStateChange: p.pick,
    });
    return <M.Tree data={p.options} tree={tree} selectOnClick />;
  },

  menu: (p) => <Menu p={p} />,
  nested_menu: (p) => (
    <Menu p={p}>
      <M.Menu.Sub onChange={p.setBranchOpen}>
        <M.Menu.Sub.Target>
          <M.Menu.Sub.Item>{p.branch}</M.Menu.Sub.Item>
        </M.Menu.Sub.Target>
        <M.Menu.Sub.Dropdown>{commands(p, p.leaves)}</M.Menu.Sub.Dropdown>
      </M.Menu.Sub>
    </Menu>
  ),
  hover_menu: (p) => <Menu p={p} trigger="hover" />,
  context_menu: (p) => (
    <M.Menu opened={p.open} onChange={p.setOpen}>
      <M.Menu.ContextMenu>
        <div className="sweep-area">{p.label}</div>
      </M.Menu.ContextMenu>
      <M.Menu.Dropdown>{commands(p, p.options)}</M.Menu.Dropdown>
    </M.Menu>
  ),
  menubar: (p) => (
    <M.Menubar onOpenChange={(index) => p.setOpen(Object.keys(p.menus)[index] ?? false)}>
      {Object.entries(p.menus).map(([name, options]) => (
        <M.Menubar.Menu key={name}>
          <M.Menubar.Target>{name}</M.Menubar.Target>
          <M.Menubar.Dropdown>{commands(p, options)}</M.Menubar.Dropdown>
        </M.Menubar.Menu>
      ))}
    </M.Menubar>
  ),
  dialog: (p) => <Overlay p={p} Kind={M.Modal} />,
  drawer: (p) => <Overlay p={p} Kind={M.Drawer} />,
  popover: (p) => (
    <M.Popover trapFocus opened={p.open} onChange={p.setOpen}>
      <M.Popover.Target>
        <M.Button onClick={() => p.setOpen(!p.open)}>{p.label}</M.Button>
      </M.Popover.Target>
      <M.Popover.Dropdown>
        <M.Text>{p.title}</M.Text>
        {form(p)}
      </M.Popover.Dropdown>
    </M.Popover>
  ),
  confirm: (p) => (
    <Overlay p={p} Kind={M.Modal} title={p.question}>
      {answers(p, ["Keep editing", "Discard"])}
    </Overlay>
  ),

  table: (p) => (
    <M.Table
      data={{
        head: ["", "Name", "Customer", "Amount", ""],
        body: p.rows.map((row) => [
          <M.Checkbox
            aria-label="Select row"
            checked={p.value.includes(row.name)}
            onChange={() => p.pick(toggled(p.value, row.name))}
          />,
          ...Object.values(row),
          <M.Button variant="subtle" onClick={() => p.press(`Edit ${row.name}`)}>
            Edit
          </M.Button>,
        ]),
      }}
    />
  ),
};

serve(widgets, M.MantineProvider);
