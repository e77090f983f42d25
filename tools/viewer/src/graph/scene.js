// Which boxes are open, which is selected and where the camera is, all kept in the address.
import { box, fill } from 'viewer/dom.js';
import { layOut, wholeFrame } from 'viewer/graph/layout.js';
import { Looks } from 'viewer/graph/looks.js';
import { selectionSide, summarySide } from 'viewer/graph/side.js';
import { Stage } from 'viewer/graph/stage.js';
import { foldGraph, usuallyOpen } from 'viewer/graph/tree.js';

/** @typedef {import('viewer/graph/tree.js').Box} Box */

export class Scene {
  /** @param {import('viewer/graph/subject.js').Subject} subject @param {PageContext} context */
  constructor(subject, { profile, address }) {
    const { root, boxes } = foldGraph(subject.graph, subject.compilation.tensors);
    this.root = root;
    this.boxes = boxes;
    this.all = root.all().slice(1);
    this.address = address;
    this.looks = new Looks(subject);
    this.stage = new Stage(root, (each) => this.looks.of(each));
    this.side = box('side');
    this.sideContext = { subject, profile, looks: this.looks, goTo: (/** @type {Op} */ op) => this.goTo(op) };
    this.latestLayout = 0;
    this.onArranged = () => {};
    this.usual = this.openAtFirst();
    const toggled = new Set(address.parameters.getAll('toggled'));
    for (const each of this.all)
      each.isOpen = each.children.length > 0 && this.usual.has(each) !== toggled.has(each.id);
    const [op, id] = [address.get('op'), address.get('box')];
    /** @type {Box | undefined} */
    this.selected =
      this.all.find((each) => (op ? each.op?.name === op : each.id === id)) ??
      this.all.find((each) => each.op?.sources?.includes(op));
    this.stage.onSelect = (each) => this.select(each);
    this.stage.onToggle = (each) => this.toggle(each);
    this.drawSide();
  }

  /** @returns {Set<Box>} */
  openAtFirst() {
    const folding = this.address.get('folding');
    if (folding === 'open')
      return new Set(this.all.filter((each) => each.children.length && each.children[0].kind !== 'source'));
    return folding === 'closed' ? new Set() : usuallyOpen(this.root);
  }

  /** Once the canvas has a size. */
  async start() {
    const [x, y, scale] = this.address.get('at').split(',').map(Number);
    const hasCamera = Number.isFinite(x + y + scale) && scale > 0;
    if (this.selected && !hasCamera) this.openAround(this.selected);
    if (!(await this.arrange())) return;
    if (hasCamera) this.stage.look(x, y, scale);
    else if (this.selected) this.stage.centre(this.selected);
    else this.stage.showStart();
    this.stage.onMove = () => {
      const { camera } = this.stage;
      this.address.replaceSoon({
        at: [Math.round(camera.x), Math.round(camera.y), camera.scale.toPrecision(3)].join(),
      });
    };
  }

  /** False if a later call has taken over. */
  async arrange() {
    const { stage, address } = this;
    const own = (this.latestLayout += 1);
    stage.isLaidOut = false;
    stage.canvas.ariaBusy = 'true';
    if (!(await layOut(this.root, () => own === this.latestLayout && stage.canvas.isConnected))) return false;
    const toggled = this.all.filter((each) => each.children.length && each.isOpen !== this.usual.has(each));
    address.replace({ toggled: toggled.map((each) => each.id) });
    this.looks.rescale(this.root);
    stage.isLaidOut = true;
    stage.canvas.ariaBusy = 'false';
    stage.redraw();
    this.onArranged();
    return true;
  }

  /** @param {Box} inner */
  openAround(inner) {
    for (const each of inner.path().slice(0, -1)) each.isOpen = true;
  }

  /** @param {Box | undefined} selected */
  select(selected) {
    this.selected = selected;
    this.address.push({ op: selected?.op?.name, box: selected?.op ? undefined : selected?.id });
    this.drawSide();
  }

  /** The middle of its top edge stays where it is on the screen. @param {Box} toggled */
  async toggle(toggled) {
    const before = wholeFrame(toggled);
    toggled.isOpen = !toggled.isOpen;
    this.select(toggled);
    if (!(await this.arrange())) return;
    const [after, { x, y, scale }] = [wholeFrame(toggled), this.stage.camera];
    this.stage.look(x + after.x + after.width / 2 - before.x - before.width / 2, y + after.y - before.y, scale);
  }

  /** @param {Op} op */
  async goTo(op) {
    const target = this.boxes.get(op);
    if (!target) return;
    this.openAround(target);
    this.select(target);
    if (await this.arrange()) this.stage.centre(target);
  }

  drawSide() {
    const { selected, sideContext } = this;
    const content = selected
      ? selectionSide(selected, sideContext, {
          toggle: () => this.toggle(selected),
          close: () => this.select(undefined),
        })
      : summarySide(this.address.get('search'), sideContext);
    fill(this.side, ...content);
    this.side.scrollTop = 0;
    this.stage.outlined = new Set(selected && [selected]);
    this.stage.redraw();
  }
}
