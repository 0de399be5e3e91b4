import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { asOption } from "./shared/helpers.js";
import { serve } from "./shared/questions.js";

const SERVER_DELAY_MS = 150;

const select = (Kind, props) => (p) => (
  <>
    <label htmlFor={p.id}>{p.label}</label>
    <Kind
      inputId={p.id}
      classNamePrefix="select"
      options={p.options?.map(asOption)}
      value={Array.isArray(p.value) ? p.value.map(asOption) : p.value && asOption(p.value)}
      onChange={(it) => p.pick(Array.isArray(it) ? it.map((option) => option.value) : it?.value)}
      {...props?.(p)}
    />
  </>
);

async function search(names, text) {
  await new Promise((resolve) => setTimeout(resolve, SERVER_DELAY_MS));
  return names.filter((it) => it.toLowerCase().includes(text.toLowerCase())).map(asOption);
}

serve({
  select: select(Select, () => ({ isSearchable: false })),
  long: select(Select),
  searchable: select(Select, () => ({ isClearable: true })),
  grouped: select(Select, (p) => ({
    options: Object.entries(p.groups).map(([label, it]) => ({ label, options: it.map(asOption) })),
  })),
  multiple: select(Select, () => ({ isMulti: true })),
  loading: select(AsyncSelect, (p) => ({ options: undefined, loadOptions: (text) => search(p.options, text) })),
  tags: select(CreatableSelect, () => ({ isMulti: true })),
});
