package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Body;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.testing.Chromium;
import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a form's bytes mean: charsets, transfer encodings, sets of files and file names. */
class FormContentTest extends Fixture {
  private static final String MULTIPART = "multipart/form-data; boundary=b";
  private static final HttpHandler PARTS =
      Forms.handler((_, form) -> Response.text(describe(form)));
  private static final HttpHandler FIELDS = request -> Response.text("" + Forms.fields(request));

  private static String describe(FormReader form) throws Exception {
    StringBuilder parts = new StringBuilder();
    for (Part part = form.next(); part != null; part = form.next()) {
      parts.append("[%s:%s:%s]".formatted(part.name(), part.fileName(), part.text()));
    }
    return parts.toString();
  }

  /** Each character is a byte, and each tilde a line break. */
  private String post(HttpHandler handler, String type, String wire) throws Exception {
    Body body = Body.of(wire.replace("~", "\r\n").getBytes(ISO_8859_1));
    Request request = Request.post(url(serve(handler)), body).withHeader("Content-Type", type);
    return get(client.send(request)).body().text().replace("\r\n", "~");
  }

  private static String part(String rest) {
    return "--b~Content-Disposition: form-data; " + rest + "~";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ../../etc/passwd | passwd
      /etc/passwd | passwd
      photos/a.jpg | a.jpg
      C:\\Users\\me\\a.jpg | a.jpg
      \\\\server\\share\\a.jpg | a.jpg
      ..\\..\\a.jpg | a.jpg
      x\\..\\..\\a.jpg | a.jpg
      .. | _
      a/.. | _
      . | _
      a/ | _
      a\0b | a_b
      ..a.. | ..a..
      .env | .env
      a\\\\b | a\\\\b
      a\\b | a\\b
      a\\\\\\"b | a\\"b
      caf\u00e9.txt | caf\ufffd.txt
      '' | ''
      """)
  void aFileNameNamesNoOtherFolder(String sent, String name) throws Exception {
    assertThat(post(PARTS, MULTIPART, part("name=f; filename=\"" + sent + "\"~~x") + "--b--"))
        .isEqualTo("[f:" + name + ":x]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      | name=a~Content-Type: text/plain; charset=ISO-8859-1~~caf\u00e9 | [a:null:caf\u00e9]
      | name=a~Content-Type: text/plain;Charset="UTF-16BE"~~\0a | [a:null:a]
      ; charset=latin1 | name=\u00e9; filename=\u00e8~~\u00e0 | [\u00e9:\u00e8:\u00e0]
      ; charset=latin1 | name=a~Content-Type: a/b; charset=utf-8~~\u00c3\u00a9 | [a:null:\u00e9]
      ; charset=Shift_JIS | name=a; filename="\u0095\\"~~x | [a:\u8868:x]
      | name=a; filename*=ISO-8859-1''..%2F%E9~~x | [a:\u00e9:x]
      | name=a; filename*=UTF-8''%FF~~x | [a:\ufffd:x]
      | name=a; filename=b; filename*=none''c~~x | [a:b:x]
      | name=a~Content-Type: text/plain; charset=none~~x | 415
      | name=a~Content-Type: text/plain; charset=US-ASCII~~\u00e9 | not US-ASCII
      | name=\u00e9~~x | not UTF-8
      | name=a~Content-Transfer-Encoding: BASE64~~Y2Fm~w6k=~ | [a:null:caf\u00e9]
      | name=a~Content-Transfer-Encoding: base64~~ | [a:null:]
      | name=a~Content-Transfer-Encoding: base64~~YQ==YQ== | not base64
      | name=a~Content-Transfer-Encoding: base64~~Y*Q= | not base64
      | name=a~Content-Transfer-Encoding: base64~~Y2FmY | not base64
      | name=a~Content-Transfer-Encoding: quoted-printable~~c=~a= ~f=C3=a9~= | [a:null:caf\u00e9~]
      | name=a~Content-Transfer-Encoding: quoted-printable~~a=b | not quoted-printable
      | name=a~Content-Transfer-Encoding: 8bit~~=41 | [a:null:=41]
      | name=a~Content-Transfer-Encoding: x-uuencode~~x | 415
      | name=a~Content-Type: multipart/mixed; boundary=c~~--c~~1~--c~~2~--c-- | [a:null:1][a:null:2]
      | name=a; filename=m~Content-Type: multipart/mixed; boundary=c~~--c-- | [a:m:--c--]
      | name=a~Content-Type: multipart/mixed; boundary=c~~--c~~1 | 400
      | name=a~Content-Type: multipart/mixed; boundary=c~~--c-- | 400
      | name=a~Content-Type: multipart/mixed; boundary=c~~--c~Content-Type: multipart/mixed~~~--c-- | 400
      """)
  void aPartIsReadAsItDeclares(String parameter, String rest, String expected) throws Exception {
    assertThat(post(PARTS, MULTIPART + (parameter == null ? "" : parameter), part(rest) + "--b--"))
        .contains(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ; charset=ISO-8859-1 | %E9=caf%E9 | {\u00e9=[caf\u00e9]}
      '' | _charset_=windows-1252&a=%80 | {_charset_=[windows-1252], a=[\u20ac]}
      '' | %E9=%80&_charset_=windows-1252 | {\u00e9=[\u20ac], _charset_=[windows-1252]}
      '' | _charset_=&a=%C3%A9 | {_charset_=[], a=[\u00e9]}
      ; charset=UTF-8 | _charset_=latin1&a=%C3%A9 | {_charset_=[latin1], a=[\u00e9]}
      ; charset=none | a=b | 415
      """)
  void fieldsAreReadInTheFormsCharset(String parameter, String wire, String expected)
      throws Exception {
    assertThat(post(FIELDS, "application/x-www-form-urlencoded" + parameter, wire))
        .contains(expected);
  }

  @Test
  void theRawNameKeepsItsFolders() throws Exception {
    HttpHandler raw = Forms.handler((_, form) -> Response.text(form.next().rawFileName()));

    assertThat(post(raw, MULTIPART, part("name=f; filename=photos/a.jpg~~x") + "--b--"))
        .isEqualTo("photos/a.jpg");
  }

  @Test
  void curlsSetOfFilesIsAPartForEach() throws Exception {
    Files.writeString(directory.resolve("a.txt"), "1");
    Files.writeString(directory.resolve("b.bin"), "2");
    String curl = "curl --noproxy * -sS " + url(serve(PARTS));

    assertThat(Tool.run(directory, curl + " -F f=@a.txt,b.bin;encoder=base64 -F g=3"))
        .isEqualTo("[f:a.txt:1][f:b.bin:2][g:null:3]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"base64", "quoted-printable", "8bit", "binary"})
  void curlsEncodedFileArrivesAsItWas(String encoding) throws Exception {
    byte[] content = new byte[100_001];
    new Random(1).nextBytes(content);
    Files.write(directory.resolve("file"), content);
    HttpServer server =
        serve(
            Forms.handler(
                (_, form) -> Response.text("" + Arrays.equals(form.next().bytes(), content))));

    assertThat(
            Tool.run(
                directory,
                "curl --noproxy * -sS " + url(server) + " -F f=@file;encoder=" + encoding))
        .isEqualTo("true");
  }

  @Test
  void chromiumsFormInAnOldCharsetIsRead() throws Exception {
    String page =
        """
        <form method=post enctype=multipart/form-data accept-charset=windows-1252>
        <input type=hidden name=_charset_><input name="a\\\\" value="&euro;">
        <input type=file name=f multiple></form>
        <script>
        const chosen = new DataTransfer();
        for (const name of [String.raw`a\\\\b`, 'caf\\xe9', '../c']) chosen.items.add(new File(['x'], name));
        document.forms[0].f.files = chosen.files;
        document.forms[0].submit();
        </script>
        """;
    CompletableFuture<String> parts = new CompletableFuture<>();
    HttpServer server =
        serve(
            new Router()
                .get("/", _ -> Response.text(page).withHeader("Content-Type", "text/html"))
                .post(
                    "/",
                    Forms.handler(
                        (_, form) -> {
                          parts.complete(describe(form));
                          return Response.of(204);
                        })));

    try (Chromium _ = new Chromium(directory, url(server))) {
      assertThat(get(parts))
          .isEqualTo(
              "[_charset_:null:windows-1252][a\\\\:null:\u20ac][f:a\\\\b:x][f:caf\u00e9:x][f:c:x]");
    }
  }
}
