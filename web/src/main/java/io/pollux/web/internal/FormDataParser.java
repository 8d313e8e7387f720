package io.pollux.web.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.http.HttpException;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses {@code multipart/form-data}: RFC 7578. A field may hold a set of files as {@code
 * multipart/mixed}, as from curl's {@code -F f=@a,b}. Each of those becomes a part with its name.
 */
final class FormDataParser implements FormParser {
  private final MultipartParser form;
  private @Nullable FileSet files;
  private Source content = (_, _, _) -> -1;

  private record FileSet(String name, Source whole, MultipartParser parts) {}

  FormDataParser(MultipartParser form) {
    this.form = form;
  }

  @Override
  public @Nullable Head nextHead() throws IOException {
    if (files != null) {
      Head next = nextOf(files);
      if (next != null) {
        return next;
      }
      skipRest(files.whole);
      files = null;
    }
    Map<String, String> fields = form.nextHead();
    if (fields == null) {
      return null;
    }
    String name = dispositionOf(fields).get("name");
    if (name == null) {
      throw new HttpException(400, "a part of the form has no name");
    }
    Head head = begin(unescape(name), fields, form);
    if (!isFileSet(head)) {
      return head;
    }
    String type = fields.getOrDefault("content-type", "");
    files = new FileSet(head.name(), content, new MultipartParser(type, content));
    Head first = nextOf(files);
    if (first == null) {
      throw new HttpException(400, "a multipart/mixed part of the form is empty");
    }
    return first;
  }

  private @Nullable Head nextOf(FileSet set) throws IOException {
    Map<String, String> fields = set.parts.nextHead();
    Head head = fields == null ? null : begin(set.name, fields, set.parts);
    if (head != null && isFileSet(head)) {
      throw new HttpException(400, "a multipart/mixed part of the form holds another");
    }
    return head;
  }

  private static boolean isFileSet(Head head) {
    String type = head.contentType();
    return head.fileName() == null
        && type != null
        && Parameters.subject(type).equals("multipart/mixed");
  }

  private static void skipRest(Source source) throws IOException {
    byte[] unwanted = new byte[HEAD_BYTES_MAX];
    while (source.read(unwanted, 0, unwanted.length) >= 0) {
      // It follows the set's last boundary.
    }
  }

  private Head begin(String name, Map<String, String> fields, Source encoded) {
    content =
        TransferEncodings.decode(fields.getOrDefault("content-transfer-encoding", ""), encoded);
    Map<String, String> disposition = dispositionOf(fields);
    String type = fields.get("content-type");
    // RFC 7578 forbids the starred form, yet .NET and others send it.
    String[] starred = disposition.getOrDefault("filename*", "").split("'", 3);
    String plain = disposition.get("filename");
    if (starred.length == 3 && (plain == null || Charsets.isKnown(starred[0]))) {
      Charset charset = Charsets.named(starred[0]);
      return new Head(name, percentDecoded(starred[2]), charset, type);
    }
    return new Head(name, plain == null ? null : unescape(plain), null, type);
  }

  private static Map<String, String> dispositionOf(Map<String, String> fields) {
    return Parameters.parse(fields.getOrDefault("content-disposition", ""));
  }

  private static String percentDecoded(String fileName) {
    try {
      return URLDecoder.decode(fileName.replace("+", "%2B"), ISO_8859_1);
    } catch (IllegalArgumentException _) {
      throw new HttpException(400, "a filename* of the form is not percent-encoded");
    }
  }

  private static String unescape(String name) {
    return name.replace("%22", "\"").replace("%0D", "\r").replace("%0A", "\n");
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return content.read(target, offset, length);
  }
}
