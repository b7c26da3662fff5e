/** Turns mouse, touch and keyboard input into drags and zooms. */

export interface GestureHandlers {
  point(x: number, y: number): void;
  drag(dx: number, dy: number): void;
  zoom(factor: number, x: number, y: number): void;
}

/** CSS pixels that a press may wander and still be a click. */
const CLICK_SLACK = 5;
const KEY_STEP = 30;
const KEY_DRAGS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};
const KEY_ZOOMS: Partial<Record<string, number>> = { '+': 1.25, '=': 1.25, '-': 0.8 };

function followPointers(element: HTMLElement, handlers: GestureHandlers): void {
  const pressed = new Map<number, { x: number; y: number }>();
  let travel = 0;
  element.addEventListener('pointerdown', ({ pointerId, button, clientX: x, clientY: y }) => {
    if (button === 0) pressed.set(pointerId, { x, y });
    travel = 0;
    handlers.point(x, y);
  });
  element.addEventListener('pointermove', ({ pointerId, clientX: x, clientY: y }) => {
    handlers.point(x, y);
    const last = pressed.get(pointerId);
    if (!last) return;
    const other = [...pressed.values()].find((place) => place !== last);
    pressed.set(pointerId, { x, y });
    travel += Math.hypot(x - last.x, y - last.y);
    // Capturing takes the click away from the button under the pointer.
    if (travel > CLICK_SLACK) element.setPointerCapture(pointerId);
    if (other) {
      const gap = (from: typeof other) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      handlers.zoom(gap({ x, y }) / gap(last), other.x, other.y);
    } else {
      handlers.drag(x - last.x, y - last.y);
    }
  });
  for (const type of ['pointerup', 'pointercancel', 'pointerleave'] as const) {
    element.addEventListener(type, ({ pointerId }) => pressed.delete(pointerId));
  }
}

export function followGestures(element: HTMLElement, handlers: GestureHandlers): void {
  followPointers(element, handlers);
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    handlers.zoom(Math.exp(-event.deltaY / 500), event.clientX, event.clientY);
  };
  element.addEventListener('wheel', onWheel, { passive: false });
  element.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [step, factor] = [KEY_DRAGS[event.key], KEY_ZOOMS[event.key]];
    const { left, top, width, height } = element.getBoundingClientRect();
    if (step) handlers.drag(...step);
    if (factor) handlers.zoom(factor, left + width / 2, top + height / 2);
    if (step ?? factor) event.preventDefault();
  });
}
