import { useLayoutEffect, useRef } from "react";

/** A widget of a library that does not use React. `create` fills an element, and returns its clean-up. */
export const embedded = (create, style) =>
  function Embedded(p) {
    const holder = useRef();
    useLayoutEffect(() => create(holder.current, p), []);
    return (
      <>
        <h3>{p.label}</h3>
        <div ref={holder} style={style} />
      </>
    );
  };
