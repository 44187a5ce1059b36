// The browser's storage can be full or switched off, and in a sandboxed frame even naming it throws.

export function attempt(act) {
  try {
    return act();
  } catch {
    return null;
  }
}
