// What a browser starts with.
import { serve } from "./shared/questions.js";

serve({});
