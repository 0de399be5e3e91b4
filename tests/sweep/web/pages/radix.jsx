import * as R from "radix-ui";
import "./radix.css";
import { follow, toggled, typed } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const { unstable_OneTimePasswordField: Code, unstable_PasswordToggleField: Password } = R;

const label = (id, text) => <R.Label.Root htmlFor={id}>{text}</R.Label.Root>;
const state = (p) => ({ open: Boolean(p.open), onOpenChange: p.setOpen });

const Checkbox = ({ id, text, ...more }) => (
  <div>
    <R.Checkbox.Root id={id} {...more}>
      <R.Checkbox.Indicator>✓</R.Checkbox.Indicator>
    </R.Checkbox.Root>
    {label(id, text)}
  </div>
);

const toggles = (type) => (p) => (
  <R.ToggleGroup.Root type={type} aria-label={p.label} value={p.value} onValueChange={p.pick}>
    {p.options.map((it) => (
      <R.ToggleGroup.Item key={it} value={it}>
        {it}
      </R.ToggleGroup.Item>
    ))}
  </R.ToggleGroup.Root>
);

const Slider = ({ p, thumbs, ...more }) => (
  <>
    {p.label}
    <R.Slider.Root className="slider" step={p.step} {...more}>
      <R.Slider.Track className="track">
        <R.Slider.Range />
      </R.Slider.Track>
      {thumbs.map((it) => (
        <R.Slider.Thumb key={it} className="thumb" aria-label={it} />
      ))}
    </R.Slider.Root>
  </>
);

const field = (Kind) => (p) => (
  <R.Form.Root>
    <R.Form.Field name={p.label}>
      <R.Form.Label>{p.label}</R.Form.Label>
      <R.Form.Control asChild>
        <Kind type={p.type} value={p.value} onChange={typed(p.set)} />
      </R.Form.Control>
    </R.Form.Field>
  </R.Form.Root>
);

const option = (it) => (
  <R.Select.Item key={it} value={it}>
    <R.Select.ItemText>{it}</R.Select.ItemText>
  </R.Select.Item>
);

const Select = ({ p, children = p.options.map(option) }) => (
  <R.Select.Root value={p.value ?? ""} onValueChange={p.pick}>
    {label(p.id, p.label)}
    <R.Select.Trigger id={p.id}>
      <R.Select.Value placeholder="Choose…" />
      <R.Select.Icon />
    </R.Select.Trigger>
    <R.Select.Portal>
      <R.Select.Content className="panel">
        <R.Select.Viewport>{children}</R.Select.Viewport>
      </R.Select.Content>
    </R.Select.Portal>
  </R.Select.Root>
);

const commands = (Menu, p, names) =>
  names.map((it) => (
    <Menu.Item key={it} onSelect={() => p.press(it)}>
      {it}
    </Menu.Item>
  ));

const content = (Kind, children) => (
  <Kind.Portal>
    <Kind.Content className="panel">{children}</Kind.Content>
  </Kind.Portal>
);

const Dropdown = ({ p, children }) => (
  <R.DropdownMenu.Root {...state(p)}>
    <R.DropdownMenu.Trigger>{p.label}</R.DropdownMenu.Trigger>
    {content(
      R.DropdownMenu,
      <>
        {commands(R.DropdownMenu, p, p.options)}
        {children}
      </>,
    )}
  </R.DropdownMenu.Root>
);

const form = (p, Close) => (
  <>
    {label(p.id, p.field)}
    <input id={p.id} value={p.value ?? ""} onChange={typed(p.set)} />
    {["Cancel", "Apply"].map((it) => (
      <Close key={it} onClick={() => p.press(it)}>
        {it}
      </Close>
    ))}
  </>
);

const Modal = ({ p, Kind, title, children }) => (
  <Kind.Root {...state(p)}>
    <Kind.Trigger>{p.label}</Kind.Trigger>
    <Kind.Portal>
      <Kind.Overlay className="backdrop" />
      <Kind.Content className="panel centered">
        <Kind.Title>{title}</Kind.Title>
        {children}
      </Kind.Content>
    </Kind.Portal>
  </Kind.Root>
);

serve({
  button: (p) => (
    <R.Toolbar.Root>
      <R.Toolbar.Button onClick={() => p.press(p.label)}>{p.label}</R.Toolbar.Button>
    </R.Toolbar.Root>
  ),
  link: (p) => (
    <R.Toolbar.Root>
      <R.Toolbar.Link href="#" onClick={follow(p.press, p.label)}>
        {p.label}
      </R.Toolbar.Link>
    </R.Toolbar.Root>
  ),
  toggle: (p) => (
    <R.Toggle.Root pressed={p.value} onPressedChange={p.set}>
      {p.label}
    </R.Toggle.Root>
  ),
  tooltip: (p) => (
    <R.Tooltip.Provider>
      <R.Tooltip.Root {...state(p)}>
        <R.Tooltip.Trigger>{p.label}</R.Tooltip.Trigger>
        {content(R.Tooltip, p.tip)}
      </R.Tooltip.Root>
    </R.Tooltip.Provider>
  ),
  toast: (p) => (
    <R.Toast.Provider duration={Infinity}>
      <button onClick={() => p.setOpen(true)}>{p.label}</button>
      <R.Toast.Root className="panel" {...state(p)}>
        <R.Toast.Title>{p.message}</R.Toast.Title>
        <R.Toast.Action altText="Move it back from the archive" onClick={() => p.press(p.action)}>
          {p.action}
        </R.Toast.Action>
      </R.Toast.Root>
      <R.Toast.Viewport className="corner" />
    </R.Toast.Provider>
  ),

  checkbox: (p) => <Checkbox id={p.id} text={p.label} checked={p.value} onCheckedChange={p.set} />,
  switch: (p) => (
    <>
      {label(p.id, p.label)}
      <R.Switch.Root id={p.id} checked={p.value} onCheckedChange={p.set}>
        <R.Switch.Thumb />
      </R.Switch.Root>
    </>
  ),
  radios: (p) => (
    <R.RadioGroup.Root aria-label={p.label} value={p.value} onValueChange={p.pick}>
      {p.label}
      {p.options.map((it, index) => (
        <div key={it}>
          <R.RadioGroup.Item id={p.id + index} value={it}>
            <R.RadioGroup.Indicator />
          </R.RadioGroup.Item>
          {label(p.id + index, it)}
        </div>
      ))}
    </R.RadioGroup.Root>
  ),
  checkboxes: (p) =>
    p.options.map((it) => (
      <Checkbox
        key={it}
        id={p.id + it}
        text={it}
        checked={p.value.includes(it)}
        onCheckedChange={() => p.pick(toggled(p.value, it))}
      />
    )),
  segmented: toggles("single"),
  toggles: toggles("multiple"),
  slider: (p) => <Slider p={p} thumbs={[p.label]} value={[p.value]} onValueChange={([it]) => p.set(it)} />,
  range: (p) => <Slider p={p} thumbs={p.thumbs} value={p.value} onValueChange={p.set} />,

  text: field("input"),
  textarea: field("textarea"),
  password: (p) => (
    <Password.Root>
      {label(p.id, p.label)}
      <Password.Input id={p.id} value={p.value} onChange={typed(p.set)} />
      <Password.Toggle>
        <Password.Slot visible="Hide" hidden="Show" />
      </Password.Toggle>
    </Password.Root>
  ),
  code: (p) => (
    <Code.Root value={p.value} onValueChange={p.set}>
      {p.label}
      {Array.from({ length: 6 }, (_, index) => (
        <Code.Input key={index} style={{ width: 20 }} />
      ))}
      <Code.HiddenInput />
    </Code.Root>
  ),

  select: (p) => <Select p={p} />,
  long: (p) => <Select p={p} />,
  grouped: (p) => (
    <Select p={p}>
      {Object.entries(p.groups).map(([name, it]) => (
        <R.Select.Group key={name}>
          <R.Select.Label>{name}</R.Select.Label>
          {it.map(option)}
        </R.Select.Group>
      ))}
    </Select>
  ),

  tabs: (p) => (
    <R.Tabs.Root value={p.value} onValueChange={p.pick}>
      <R.Tabs.List aria-label={p.label}>
        {p.options.map((it) => (
          <R.Tabs.Trigger key={it} value={it}>
            {it}
          </R.Tabs.Trigger>
        ))}
      </R.Tabs.List>
      {p.options.map((it) => (
        <R.Tabs.Content key={it} value={it}>
          Nothing here yet.
        </R.Tabs.Content>
      ))}
    </R.Tabs.Root>
  ),
  accordion: (p) => (
    <R.Accordion.Root type="multiple" value={p.value} onValueChange={p.pick}>
      {p.options.map((it) => (
        <R.Accordion.Item key={it} value={it}>
          <R.Accordion.Header>
            <R.Accordion.Trigger>{it}</R.Accordion.Trigger>
          </R.Accordion.Header>
          <R.Accordion.Content>Write to us within thirty days.</R.Accordion.Content>
        </R.Accordion.Item>
      ))}
    </R.Accordion.Root>
  ),
  collapsible: (p) => (
    <R.Collapsible.Root {...state(p)}>
      <R.Collapsible.Trigger>{p.label}</R.Collapsible.Trigger>
      <R.Collapsible.Content>Retries, timeouts and proxies</R.Collapsible.Content>
    </R.Collapsible.Root>
  ),

  menu: (p) => <Dropdown p={p} />,
  nested_menu: (p) => (
    <Dropdown p={p}>
      <R.DropdownMenu.Sub onOpenChange={p.setBranchOpen}>
        <R.DropdownMenu.SubTrigger>{p.branch}</R.DropdownMenu.SubTrigger>
        <R.DropdownMenu.Portal>
          <R.DropdownMenu.SubContent className="panel">
            {commands(R.DropdownMenu, p, p.leaves)}
          </R.DropdownMenu.SubContent>
        </R.DropdownMenu.Portal>
      </R.DropdownMenu.Sub>
    </Dropdown>
  ),
  hover_menu: (p) => (
    <R.NavigationMenu.Root onValueChange={(it) => p.setOpen(Boolean(it))}>
      <R.NavigationMenu.List>
        <R.NavigationMenu.Item>
          <R.NavigationMenu.Trigger>{p.label}</R.NavigationMenu.Trigger>
          <R.NavigationMenu.Content className="panel">
            {p.options.map((it) => (
              <p key={it}>
                <R.NavigationMenu.Link href="#" onSelect={() => p.press(it)}>
                  {it}
                </R.NavigationMenu.Link>
              </p>
            ))}
          </R.NavigationMenu.Content>
        </R.NavigationMenu.Item>
      </R.NavigationMenu.List>
    </R.NavigationMenu.Root>
  ),
  context_menu: (p) => (
    <R.ContextMenu.Root onOpenChange={p.setOpen}>
      <R.ContextMenu.Trigger asChild>
        <div className="sweep-area">{p.label}</div>
      </R.ContextMenu.Trigger>
      {content(R.ContextMenu, commands(R.ContextMenu, p, p.options))}
    </R.ContextMenu.Root>
  ),
  menubar: (p) => (
    <R.Menubar.Root onValueChange={(it) => p.setOpen(it || false)}>
      {Object.entries(p.menus).map(([name, options]) => (
        <R.Menubar.Menu key={name} value={name}>
          <R.Menubar.Trigger>{name}</R.Menubar.Trigger>
          {content(R.Menubar, commands(R.Menubar, p, options))}
        </R.Menubar.Menu>
      ))}
    </R.Menubar.Root>
  ),
  dialog: (p) => (
    <Modal p={p} Kind={R.Dialog} title={p.title}>
      {form(p, R.Dialog.Close)}
    </Modal>
  ),
  popover: (p) => (
    <R.Popover.Root {...state(p)}>
      <R.Popover.Trigger>{p.label}</R.Popover.Trigger>
      {content(
        R.Popover,
        <>
          <p>{p.title}</p>
          {form(p, R.Popover.Close)}
        </>,
      )}
    </R.Popover.Root>
  ),
  confirm: (p) => (
    <Modal p={p} Kind={R.AlertDialog} title={p.question}>
      <R.AlertDialog.Cancel onClick={() => p.press("Keep editing")}>Keep editing</R.AlertDialog.Cancel>
      <R.AlertDialog.Action onClick={() => p.press("Discard")}>Discard</R.AlertDialog.Action>
    </Modal>
  ),
});
