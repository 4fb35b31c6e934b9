// The part of E4X that builds XML from a literal and turns it into text, laid out as Rhino does it.

const xmlTrees = new WeakMap();
const XML_PIECE = /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<\?[^]*?\?>|<(?:[^>"']|"[^"]*"|'[^']*')*>|[^<]+/g;
const XML_ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const XML_ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;" };

const xmlText = (text) => text.replace(/[&<>\r]/g, (mark) => XML_ESCAPES[mark]);
const xmlAttribute = (text) => `"${text.replace(/[&<>"\n\r\t]/g, (mark) => XML_ESCAPES[mark])}"`;
const xmlTrimmed = (text) => text.replace(/^[ \t\r\n]+/, "").replace(/(?<![ \t\r\n])[ \t\r\n]+$/, "");

function xmlUnescaped(text) {
  return text.replace(/&(?:#x([0-9a-fA-F]+);|#([0-9]+);|(amp|lt|gt|quot|apos);)?/g, (whole, hex, decimal, name) => {
    if (whole === "&") fail("an & in an XML literal starts no entity");
    return name ? XML_ENTITIES[name] : String.fromCodePoint(Number(hex ? `0x${hex}` : decimal));
  });
}

/** An element has `name`, `attributes` and `children`. Any other node has `markup`, and `text` unless it is a remark. */
function parseXml(source) {
  const open = [{ children: [] }];
  for (const piece of source.replace(/\r\n?/g, "\n").match(XML_PIECE)) {
    const { children } = open.at(-1);
    if (piece[0] !== "<" || piece.startsWith("<![")) {
      const text = xmlTrimmed(piece[0] === "<" ? piece.slice(9, -3) : xmlUnescaped(piece));
      if (text) children.push({ text, markup: piece[0] === "<" ? `<![CDATA[${text}]]>` : xmlText(text) });
    } else if (piece[1] === "!" || piece[1] === "?") {
      children.push({ markup: piece });
    } else if (piece[1] === "/") {
      if (open.pop().name !== piece.slice(2, -1).trim()) fail(`${piece} in an XML literal closes another element`);
    } else {
      const rank = (name) => (/^xmlns(:|$)/.test(name) ? "0" : "1") + name;
      const attributes = [...piece.matchAll(/\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')/g)]
        .sort((left, right) => (rank(left[1]) < rank(right[1]) ? -1 : 1))
        .map(([, name, value]) => ` ${name}=${xmlAttribute(xmlUnescaped(value.slice(1, -1).replace(/[\n\t]/g, " ")))}`);
      children.push({ name: piece.match(/[^<\s/>]+/)[0], attributes: attributes.join(""), children: [] });
      if (!piece.endsWith("/>")) open.push(children.at(-1));
    }
  }
  return open[0].children[0];
}

function writeXml({ name, attributes, children, markup }, margin = "\n") {
  if (!name) return markup;
  if (children.length === 0) return `<${name}${attributes}/>`;
  const isFlat = children.length === 1 && children[0].text;
  const inside = children.map((child) => (isFlat ? "" : `${margin}  `) + writeXml(child, `${margin}  `));
  return `<${name}${attributes}>${inside.join("")}${isFlat ? "" : margin}</${name}>`;
}

function xmlObject(tree) {
  const isSimple = tree.children?.every((child) => !child.name);
  const toXMLString = () => writeXml(tree);
  const toString = () => (isSimple ? tree.children.map((child) => child.text ?? "").join("") : toXMLString());
  const refuse = (name) => fail(`E4X's '${String(name)}' is not supported: an XML literal can only be turned into text`);
  const object = new Proxy({ toXMLString, toString }, {
    get: (own, name) => (typeof name === "symbol" || name in own ? own[name] : refuse(name)),
    set: (own, name) => refuse(name),
  });
  xmlTrees.set(object, tree);
  return object;
}

define(global, {
  /** Takes a literal's markup and the values of its braces, in turns. */
  $xml(...parts) {
    let source = "";
    let skeleton = ""; // Without the values, and what may hold a bracket that opens no tag.
    parts.forEach((part, index) => {
      if (index % 2 === 0) {
        source += part;
        skeleton += part.replace(/<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|=\s*("[^"]*"|'[^']*')/g, "");
      } else if (skeleton.lastIndexOf("<") < skeleton.lastIndexOf(">")) {
        source += xmlTrees.has(part) ? part.toXMLString() : xmlText(String(part));
      } else if (/=\s*$/.test(source)) {
        source += xmlAttribute(String(part));
      } else {
        source += /^[\p{L}\p{N}_:.-]+$/u.test(part) ? part : fail(`'${part}' is no XML name`);
      }
    });
    return xmlObject(parseXml(source));
  },

  XML: function (...given) {
    return given.length === 0 ? xmlObject({ markup: "" }) : fail("E4X's XML(text) is not supported");
  },
});
