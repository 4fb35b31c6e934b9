// Base64, hexadecimal, digests, URL encoding, HTML as text, and Kettle's obfuscated passwords.

const bytesOf = (value) => unsignedBytes(isText(value) ? encode(value) : value);
const textOf = (value) => (isBytes(value) ? decode(value) : String(value));

const toBase64 = (bytes, options) => bytesOf(bytes).toBase64(options);
/** As Apache's codec, it takes both alphabets and passes over anything else. */
const fromAnyBase64 = (coded) => signedBytes(Uint8Array.fromBase64(
  textOf(coded).replaceAll("-", "+").replaceAll("_", "/").replace(/[^A-Za-z0-9+/]/g, "")));

const apacheBase64 = {
  encodeBase64: (bytes, inLines) => encode(inLines ? toBase64(bytes).replace(/.{1,76}/g, "$&\r\n") : toBase64(bytes)),
  encodeBase64String: (bytes) => javaString(toBase64(bytes)),
  encodeBase64URLSafeString: (bytes) => javaString(toBase64(bytes, { alphabet: "base64url", omitPadding: true })),
  decodeBase64: fromAnyBase64,
};
imitate("org.apache.commons.codec.binary.Base64", Object.assign(class {
  encode(bytes) { return apacheBase64.encodeBase64(bytes); }
  encodeToString(bytes) { return apacheBase64.encodeBase64String(bytes); }
  decode(coded) { return fromAnyBase64(coded); }
}, apacheBase64));

const base64Encoder = (options) => ({
  encode: (bytes) => encode(toBase64(bytes, options)),
  encodeToString: (bytes) => javaString(toBase64(bytes, options)),
  withoutPadding: () => base64Encoder({ ...options, omitPadding: true }),
});
const base64Decoder = (options) => ({ decode: (coded) => signedBytes(Uint8Array.fromBase64(textOf(coded), options)) });
imitate("java.util.Base64", {
  getEncoder: () => base64Encoder({}),
  getDecoder: () => base64Decoder({}),
  getUrlEncoder: () => base64Encoder({ alphabet: "base64url" }),
  getUrlDecoder: () => base64Decoder({ alphabet: "base64url" }),
});

// Java's array of characters is one of their codes here, which is what Rhino shows of it.
imitate("org.apache.commons.codec.binary.Hex", {
  encodeHex: (bytes) => encode(bytesOf(bytes).toHex()),
  encodeHexString: (bytes) => javaString(bytesOf(bytes).toHex()),
  decodeHex: (digits) => signedBytes(Uint8Array.fromHex(textOf(digits))),
});

imitate("org.apache.commons.codec.digest.DigestUtils", Object.fromEntries(
  ["md5", "sha1", "sha256", "sha384", "sha512"].flatMap((name) => [
    [name, (data) => signedBytes(host.digest(name, bytesOf(data)))],
    [`${name}Hex`, (data) => javaString(host.digest(name, bytesOf(data)).toHex())],
  ])));

imitate("java.net.URLEncoder", {
  encode(text, encoding) {
    const escaped = (part) => bytesOf(encode(part, encoding)).toHex().toUpperCase().replace(/../g, "%$&");
    return javaString(String(text).replace(/[^\w .*-]+/g, escaped).replaceAll(" ", "+"));
  },
});

imitate("java.net.URLDecoder", {
  decode(text, encoding) {
    if (/%(?![0-9a-f]{2})/i.test(text)) fail(`'${text}' has a % with no code after it`);
    const unescaped = (codes) => decode(Uint8Array.fromHex(codes.replaceAll("%", "")), encoding);
    return javaString(String(text).replaceAll("+", " ").replace(/(?:%[0-9a-f]{2})+/gi, unescaped));
  },
});

const HTML_BLOCK = new RegExp("^</?(?:address|article|aside|blockquote|br|d[dlt]|div|footer|form|h[1-6r]|header|" +
  "li|nav|[ou]l|p|pre|section|table|t[dhr]|title)\\b", "i");

// Only for its one common use, which is to take the text out of HTML.
imitate("org.jsoup.Jsoup", {
  parse: (html) => ({
    text() {
      const markup =
        /<!--[^]*?(?:-->|$)|<(script|style)\b[^]*?(?:<\/\1\s*>|$)|<[/!]?[a-z](?:="[^"]*"|='[^']*'|[^>])*>?/gi;
      const bare = String(html).replace(markup, (tag) => (HTML_BLOCK.test(tag) ? " " : ""));
      return javaString(host.unEscapeHtml(bare).replace(/[ \t\n\f\r\u00A0]+/g, " ").trim());
    },
  }),
});

const OBFUSCATED = "Encrypted ";
const orEmpty = (password) => String(password ?? "");
imitate("org.pentaho.di.core.encryption.Encr", {
  PASSWORD_ENCRYPTED_PREFIX: OBFUSCATED,
  encryptPassword: (password) => javaString(host.obfuscate(orEmpty(password)).replace(OBFUSCATED, "")),
  encryptPasswordIfNotUsingVariables: (password) => javaString(host.obfuscate(orEmpty(password))),
  decryptPassword: (digits) => javaString(host.deobfuscate(OBFUSCATED + orEmpty(digits))),
  decryptPasswordOptionallyEncrypted: (password) => javaString(host.deobfuscate(orEmpty(password))),
});
