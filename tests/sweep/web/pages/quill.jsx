import Quill from "quill";
import "quill/dist/quill.snow.css";
import { embedded } from "./shared/embedded.jsx";
import { serve } from "./shared/questions.js";

function editor(element, p) {
  // The toolbar goes beside the element that Quill is given.
  const quill = new Quill(element.appendChild(document.createElement("div")), { theme: "snow" });
  quill.root.ariaLabel = p.label;
  quill.setText(p.value);
  quill.on("text-change", () => p.set({ text: quill.getText(), html: quill.getSemanticHTML() }));
}

serve({ rich: embedded(editor) });
