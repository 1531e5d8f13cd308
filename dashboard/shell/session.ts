import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const MayControl = createContext(false);

/** Whether to offer controls. The server refuses them to other tokens in any case. */
export function useMayControl(): boolean {
  return useContext(MayControl);
}
