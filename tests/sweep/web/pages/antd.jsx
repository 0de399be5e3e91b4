import * as A from "antd";
import dayjs from "dayjs";
import { asOption, closing, follow, ticked, typed } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const DAY = "YYYY-MM-DD";
const asItem = (name) => ({ key: name, label: name });
const asTree = (nodes) => nodes?.map((it) => ({ key: it.value, title: it.label, children: asTree(it.children) }));

/** A control in a form item, which gives it its id as a named item would. */
const item = (Kind, props) => (p) => (
  <A.Form.Item layout="vertical" label={p.label} htmlFor={p.id} style={{ margin: 0 }}>
    <Kind id={p.id} value={p.value} {...props(p)} />
  </A.Form.Item>
);

const input = (Kind, props) => item(Kind, (p) => ({ onChange: typed(p.set), ...props?.(p) }));
const select = (props) =>
  item(A.Select, (p) => ({ options: p.options?.map(asOption), onChange: p.pick, ...props?.(p) }));
const date = (p) => ({ value: p.value && dayjs(p.value), onChange: (it) => p.set(it?.format(DAY)) });

const Tree = ({ p, ...more }) => (
  <A.Tree
    treeData={asTree(p.options)}
    expandedKeys={p.expanded}
    onExpand={p.pickAs("expanded")}
    onSelect={p.pickAs("selected")}
    {...more}
  />
);

const Dropdown = ({ p, trigger, menu, children = <A.Button>{p.label}</A.Button> }) => (
  <A.Dropdown
    trigger={[trigger]}
    onOpenChange={p.setOpen}
    menu={{ items: p.options.map(asItem), onClick: ({ key }) => p.press(key), ...menu }}
  >
    {children}
  </A.Dropdown>
);

const opener = (p) => <A.Button onClick={() => p.setOpen(true)}>{p.label}</A.Button>;
const TextItem = input(A.Input);
const field = (p) => <TextItem {...p} label={p.field} />;
const form = (p) => (
  <A.Space orientation="vertical">
    {field(p)}
    <A.Space>
      {["Cancel", "Apply"].map((it) => (
        <A.Button key={it} onClick={closing(p, it)}>
          {it}
        </A.Button>
      ))}
    </A.Space>
  </A.Space>
);

serve({
  button: (p) => (
    <A.Button type="primary" onClick={() => p.press(p.label)}>
      {p.label}
    </A.Button>
  ),
  icon_button: (p) => <A.Button shape="circle" aria-label={p.label} icon={p.icon} onClick={() => p.press(p.label)} />,
  link: (p) => (
    <A.Typography.Link href="#" onClick={follow(p.press, p.label)}>
      {p.label}
    </A.Typography.Link>
  ),
  breadcrumbs: (p) => (
    <A.Breadcrumb items={p.options.map((it) => ({ title: it, href: "#", onClick: follow(p.press, it) }))} />
  ),
  chip: (p) => (
    <A.Tag.CheckableTag checked={p.value} onChange={p.set}>
      {p.label}
    </A.Tag.CheckableTag>
  ),
  tooltip: (p) => (
    <A.Tooltip title={p.tip} onOpenChange={p.setOpen}>
      <A.Button>{p.label}</A.Button>
    </A.Tooltip>
  ),
  toast(p) {
    const [notifications, holder] = A.notification.useNotification();
    function archive() {
      p.setOpen(true);
      notifications.open({
        title: p.message,
        duration: 0,
        actions: <A.Button onClick={() => p.press(p.action)}>{p.action}</A.Button>,
      });
    }
    return (
      <>
        {holder}
        <A.Button onClick={archive}>{p.label}</A.Button>
      </>
    );
  },

  checkbox: (p) => (
    <A.Checkbox checked={p.value} onChange={ticked(p.set)}>
      {p.label}
    </A.Checkbox>
  ),
  switch: item(A.Switch, (p) => ({ onChange: p.set })),
  radios: item(A.Radio.Group, (p) => ({ options: p.options, onChange: typed(p.pick) })),
  checkboxes: item(A.Checkbox.Group, (p) => ({ options: p.options, onChange: p.pick })),
  segmented: item(A.Segmented, (p) => ({ options: p.options, onChange: p.pick })),
  slider: item(A.Slider, (p) => ({ step: p.step, onChange: p.set, ariaLabelForHandle: p.label })),
  range: item(A.Slider, (p) => ({ range: true, step: p.step, onChange: p.set, ariaLabelForHandle: p.thumbs })),
  rating: item(A.Rate, (p) => ({ onChange: p.pick })),

  text: input(A.Input, (p) => ({ type: p.type, allowClear: true })),
  prefixed: input(A.Input, (p) => ({ prefix: p.prefix })),
  search: input(A.Input.Search, (p) => ({ onSearch: p.press })),
  password: input(A.Input.Password),
  textarea: input(A.Input.TextArea),
  number: item(A.InputNumber, (p) => ({ onChange: p.set })),
  money: item(A.InputNumber, (p) => ({
    onChange: p.set,
    formatter: (it) => `$ ${it}`.replace(/\B(?=(\d{3})+(?!\d))/g, ","),
    parser: (it) => it.replace(/\$\s?|,/g, ""),
    style: { width: 200 },
  })),
  code: item(A.Input.OTP, (p) => ({ onChange: p.set })),
  tags: select((p) => ({ mode: "tags", onChange: p.set })),

  select: select(),
  long: select(),
  grouped: select((p) => ({
    options: Object.entries(p.groups).map(([label, it]) => ({ label, options: it.map(asOption) })),
  })),
  multiple: select(() => ({ mode: "multiple" })),
  searchable: select(() => ({ showSearch: true })),
  autocomplete: item(A.AutoComplete, (p) => ({
    options: p.options.map(asOption),
    showSearch: { filterOption: true },
    onChange: p.set,
  })),
  cascader: item(A.Cascader, (p) => ({ options: p.options, onChange: p.pick, style: { width: "100%" } })),
  tree_select: item(A.TreeSelect, (p) => ({ treeData: p.options, treeDefaultExpandAll: true, onChange: p.pick })),

  date: item(A.DatePicker, date),
  time: item(A.TimePicker, (p) => ({
    format: "HH:mm",
    value: p.value && dayjs(`2031-03-10T${p.value}`),
    onChange: (_, text) => p.set(text),
  })),
  date_popup: item(A.DatePicker, date),
  calendar: (p) => <A.Calendar fullscreen={false} {...date(p)} />,

  tabs: (p) => (
    <A.Tabs
      type="editable-card"
      hideAdd
      activeKey={p.value}
      onChange={p.pick}
      onEdit={(key) => p.press(`Close ${key}`)}
      items={p.options.map((it) => ({
        ...asItem(it),
        closable: it === p.options.at(-1),
        children: "Nothing here yet.",
      }))}
    />
  ),
  accordion: (p) => (
    <A.Collapse
      activeKey={p.value}
      onChange={p.pick}
      items={p.options.map((it) => ({ ...asItem(it), children: "Write to us within thirty days." }))}
    />
  ),
  side_menu: (p) => (
    <A.Menu mode="inline" selectedKeys={[p.value]} onClick={({ key }) => p.pick(key)} items={p.options.map(asItem)} />
  ),
  pagination: (p) => <A.Pagination total={120} showSizeChanger={false} current={p.value} onChange={p.pick} />,
  stepper: (p) => (
    <A.Steps
      current={p.options.indexOf(p.value)}
      onChange={(index) => p.pick(p.options[index])}
      items={p.options.map((title) => ({ title }))}
    />
  ),
  tree: (p) => <Tree p={p} />,
  check_tree: (p) => <Tree p={p} checkable checkedKeys={p.value} onCheck={p.pick} />,
  transfer: (p) => (
    <A.Transfer
      dataSource={p.options.map(asItem)}
      render={(it) => it.label}
      targetKeys={p.value}
      onChange={p.pick}
      onSelectChange={(left, right) => p.pickAs("marked")([...left, ...right])}
    />
  ),

  menu: (p) => <Dropdown p={p} trigger="click" />,
  nested_menu: (p) => (
    <Dropdown
      p={p}
      trigger="click"
      menu={{
        items: [...p.options.map(asItem), { ...asItem(p.branch), children: p.leaves.map(asItem) }],
        onOpenChange: (keys) => p.setBranchOpen(keys.length > 0),
      }}
    />
  ),
  hover_menu: (p) => <Dropdown p={p} trigger="hover" />,
  context_menu: (p) => (
    <Dropdown p={p} trigger="contextMenu">
      <div className="sweep-area">{p.label}</div>
    </Dropdown>
  ),
  menubar: (p) => (
    <A.Menu
      mode="horizontal"
      triggerSubMenuAction="click"
      onOpenChange={(keys) => p.setOpen(keys[0] ?? false)}
      onClick={({ key }) => p.press(key)}
      items={Object.entries(p.menus).map(([name, it]) => ({ ...asItem(name), children: it.map(asItem) }))}
    />
  ),
  dialog: (p) => (
    <>
      {opener(p)}
      <A.Modal open={p.open} title={p.title} okText="Apply" onOk={closing(p, "Apply")} onCancel={closing(p, "Cancel")}>
        {field(p)}
      </A.Modal>
    </>
  ),
  drawer: (p) => (
    <>
      {opener(p)}
      <A.Drawer open={p.open} title={p.title} onClose={() => p.setOpen(false)}>
        {form(p)}
      </A.Drawer>
    </>
  ),
  popover: (p) => (
    <A.Popover trigger="click" open={p.open} onOpenChange={p.setOpen} title={p.title} content={form(p)}>
      <A.Button>{p.label}</A.Button>
    </A.Popover>
  ),
  confirm: (p) => (
    <A.Popconfirm
      title={p.question}
      okText="Discard"
      cancelText="Keep editing"
      onOpenChange={p.setOpen}
      onConfirm={() => p.press("Discard")}
      onCancel={() => p.press("Keep editing")}
    >
      <A.Button danger>{p.label}</A.Button>
    </A.Popconfirm>
  ),

  table: (p) => (
    <A.Table
      rowKey="name"
      dataSource={p.rows}
      pagination={false}
      rowSelection={{ selectedRowKeys: p.value, onChange: p.pick }}
      expandable={{ expandedRowRender: () => "Due in thirty days.", onExpandedRowsChange: p.pickAs("expanded") }}
      onChange={(_pages, _filters, sorter) => p.pickAs("order")(`${sorter.field} ${sorter.order}`)}
      columns={[
        { title: "Name", dataIndex: "name" },
        { title: "Customer", dataIndex: "customer", sorter: (a, b) => a.customer.localeCompare(b.customer) },
        { title: "Amount", dataIndex: "amount", sorter: (a, b) => a.amount - b.amount },
        { title: "Action", render: (_, row) => <a onClick={() => p.press(`Edit ${row.name}`)}>Edit</a> },
      ]}
    />
  ),
});
