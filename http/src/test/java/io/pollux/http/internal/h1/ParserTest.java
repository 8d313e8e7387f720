package io.pollux.http.internal.h1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RequestHead;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every case runs at every split. In the tables, {@code ~} stands for CRLF. */
class ParserTest {
  private static final String GET = "GET / HTTP/1.1~Host: a~";
  private static final String POST = "POST / HTTP/1.1~Host: a~";
  private static final String CHUNKED = POST + "Transfer-Encoding: chunked~~";
  private static final String OK = "HTTP/1.1 200 OK~";

  static Stream<Arguments> requests() {
    return Stream.of(
        arguments(GET + "~", "GET / Host=a <>"),
        arguments("~" + GET + "~~" + GET + "~", "GET / Host=a <>,GET / Host=a <>"),
        arguments("GET /?Ã©=aÃ©b HTTP/1.0~~", "GET /?%C3%A9=a%C3%A9b <>"),
        arguments(
            POST
                + "Connection: x~Transfer-Encoding: chunked~~0~Host: b~X: 1~TE: 2~Content-Length: 3~Y: 4~~",
            "POST / Host=a Connection=x Transfer-Encoding=chunked <> Y=4"),
        arguments("GET /a?b=|c HTTP/1.0~~", "GET /a?b=|c <>"),
        arguments("GET / HTTP/1.1~hOsT:\t a \t~X:~Y: é~~", "GET / hOsT=a X= Y=é <>"),
        arguments("GET HTTP://b:1/x?y HTTP/1.1~Host: a~~", "GET /x?y Host=b:1 <>"),
        arguments("GET http://b?y HTTP/1.1~Host: a~~", "GET /?y Host=b <>"),
        arguments("OPTIONS * HTTP/1.1~Host: [::1]:80~~", "OPTIONS * Host=[::1]:80 <>"),
        arguments("CONNECT b:443 HTTP/1.1~Host: b~~", "CONNECT b:443 Host=b <>"),
        arguments("GETS / HTTP/1.2~Host: a~~", "GETS / Host=a <>"),
        arguments(
            POST + "content-length: 003~~abc" + GET + "~",
            "POST / Host=a content-length=003 <abc>,GET / Host=a <>"),
        arguments(
            CHUNKED + "2;x=\"a;\\\"\" ; y~ab~00A~0123456789~0~Sum: 1~~",
            "POST / Host=a Transfer-Encoding=chunked <ab0123456789> Sum=1"),
        arguments(
            POST + "Transfer-Encoding: Chunked~~0~~", "POST / Host=a Transfer-Encoding=Chunked <>"),
        arguments(POST + "Content-Length: 3~~ab", ""),
        arguments(CHUNKED + "1~a~0~", ""),
        arguments("GET /" + "a".repeat(50) + " HTTP/1.0~~", "GET /" + "a".repeat(50) + " <>"),
        arguments("GET /" + "a".repeat(51) + " HTTP/1.0~~", "!414"),
        arguments(
            GET + "X: " + "a".repeat(224) + "~~", "GET / Host=a X=" + "a".repeat(224) + " <>"),
        arguments(GET + "X: " + "a".repeat(225) + "~~", "!431"),
        arguments(CHUNKED + "0~X: " + "a".repeat(256), "!431"),
        arguments(
            POST + "Content-Length: 32~~" + "a".repeat(32),
            "POST / Host=a Content-Length=32 <" + "a".repeat(32) + ">"),
        arguments(POST + "Content-Length: 33~~", "!413"),
        arguments(CHUNKED + "1~a~20~", "!413"),
        arguments(GET + "Expect: wonders~~", "!417"),
        arguments("~".repeat(8) + GET + "~", "GET / Host=a <>"),
        arguments("GE / HTTP/1.0~~PUTS / HTTP/1.0~~", "GE / <>,PUTS / <>"),
        arguments("GET / HTTP/1.1~Host:  ~~", "GET / Host= <>"),
        arguments(
            CHUNKED + "1;" + "a".repeat(1021) + "~a~0~~",
            "POST / Host=a Transfer-Encoding=chunked <a>"),
        arguments(CHUNKED + "1;" + "a".repeat(1022) + "~", "!400"),
        arguments(CHUNKED + "1;" + "a".repeat(1023), "!400"),
        arguments(CHUNKED + "7fffffffffffffff~", "!413"),
        arguments(CHUNKED + "\n", "!400"),
        arguments(POST + "Transfer-Encoding: gzip, chunked~~", "!501"),
        arguments("PRI * HTTP/2.0~~SM~~", "!505"));
  }

  @ParameterizedTest
  @MethodSource
  void requests(String text, String expected) {
    assertAtEverySplit(text, Parsing::requests, expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /  HTTP/1.1~Host: a~~",
        " GET / HTTP/1.1~Host: a~~",
        "GET / HTTP/1.1 ~Host: a~~",
        "GET\t/ HTTP/1.1~Host: a~~",
        "GET /~~",
        "GET~~",
        "GET / http/1.1~Host: a~~",
        "GET / HTTP/1.10~Host: a~~",
        "GET /\177 HTTP/1.1~Host: a~~",
        "GET /#a HTTP/1.1~Host: a~~",
        "GET * HTTP/1.1~Host: a~~",
        "GET a HTTP/1.1~Host: a~~",
        "GET http://u@b/ HTTP/1.1~Host: a~~",
        "GET / HTTP/1.1\nHost: a\n\n",
        "GET / HTTP/1.1~~",
        "GET / HTTP/1.1~Host: a b~~",
        "GET / HTTP/1.1~Host: a/b~~",
        "\26\3\1",
        "CONNECT b HTTP/1.1~Host: b~~",
        "CONNECT b:1 HTTP/1.1~Host: b~Content-Length: 1~~a",
        "~~~~~~~~~" + GET + "~",
        GET + "Host: a~~",
        GET + "X : 1~~",
        GET + ": 1~~",
        GET + "X~~",
        GET + "X: 1~ 2~~",
        GET + "X: 1\r2~~",
        GET + "X: \0~~",
        GET + "X: 1\n~",
        POST + "Content-Length: 1~Content-Length: 1~~a",
        POST + "Content-Length: 1, 1~~a",
        POST + "Content-Length: +1~~a",
        POST + "Content-Length: -1~~",
        POST + "Content-Length:~~",
        POST + "Content-Length: 0x1~~a",
        POST + "Content-Length: 9223372036854775808~~",
        POST + "Content-Length: 0~Transfer-Encoding: chunked~~0~~",
        POST + "Transfer-Encoding: identity~~",
        POST + "Transfer-Encoding:~~",
        POST + "Transfer-Encoding: chunked, gzip~~",
        POST + "Transfer-Encoding: chunked~Transfer-Encoding: chunked~~",
        POST + "Transfer-Encoding: ,chunked~~",
        "POST / HTTP/1.0~Transfer-Encoding: chunked~~0~~",
        CHUNKED + "~",
        CHUNKED + "g~",
        CHUNKED + "-1~",
        CHUNKED + "0x1~",
        CHUNKED + " 1~",
        CHUNKED + "1 ~",
        CHUNKED + "1\na~",
        CHUNKED + "1;\nx~",
        CHUNKED + "1;x=\"~",
        CHUNKED + "1~abc",
        CHUNKED + "1~a\n0~~",
        CHUNKED + "8000000000000000~",
        CHUNKED + "0~X~~"
      })
  void malformedRequestsGet400(String text) {
    assertAtEverySplit(text, Parsing::requests, "!400");
  }

  static Stream<Arguments> responses() {
    return Stream.of(
        arguments(OK + "Content-Length: 2~~hi", "200 Content-Length=2 <hi>"),
        arguments(
            "HTTP/1.0 404~Content-Length: 0~~HTTP/1.1 599 ~Content-Length: 0~~",
            "404 Content-Length=0 <>,599 Content-Length=0 <>"),
        arguments(
            "HTTP/1.1 100 Continue~~HTTP/1.1 103 Hints~Link: a~~" + OK + "Content-Length: 1~~a",
            "100 <>,103 Link=a <>,200 Content-Length=1 <a>"),
        arguments(
            "HTTP/1.1 204 None~Transfer-Encoding: chunked~~HTTP/1.1 304 Same~Content-Length: 9~~",
            "204 Transfer-Encoding=chunked <>,304 Content-Length=9 <>"),
        arguments(OK + "X: a~\tb~Content-Length: 0~~", "200 X=a  \tb Content-Length=0 <>"),
        arguments(
            OK + "Transfer-Encoding: chunked~~1~a~0~T: 1~~",
            "200 Transfer-Encoding=chunked <a> T=1"),
        arguments(OK + "~goes on until the end", ""),
        arguments(OK + "~" + "a".repeat(33), "!413"),
        arguments(OK + "Content-Length: 1~Transfer-Encoding: chunked~~", "!400"),
        arguments(OK + " X: 1~Content-Length: 0~~", "200 Content-Length=0 <>"),
        arguments("HTTP/1.1 200 OK\nA: 1~Content-Length: 1\n\na", "200 A=1 Content-Length=1 <a>"),
        arguments(
            OK + "Content-Length: 1~\na" + OK + "Content-Length: 0~~",
            "200 Content-Length=1 <a>,200 Content-Length=0 <>"),
        arguments(
            "HTTP/1.1 \t999  Odd \1~A\t : b\1c\r~B C: 1~Content-Length: 0~~",
            "999 A=b c Content-Length=0 <>"),
        arguments(OK + "Content-Length: 01, 1,~content-length : 1~~a", "200 Content-Length=1 <a>"),
        arguments(OK + "Content-Length: 00, 0~~", "200 Content-Length=0 <>"),
        arguments(OK + "Content-Length: 1~Content-Length: 2~~", "!400"),
        arguments(OK + "Content-Length: 1, 2~~", "!400"),
        arguments(OK + "Content-Length: 1\0002~~", "!400"),
        arguments(OK + "Content-Length:~~", "!400"),
        arguments(OK + "No colon~~", "!400"),
        arguments(OK + ": no name~Content-Length: 0~~", "200 Content-Length=0 <>"),
        arguments(
            OK + "Transfer-Encoding : , chunked\n\n1 \t~a\n1 ;b c\nb~0\nT : 1\n\n",
            "200 Transfer-Encoding=chunked <ab> T=1"),
        arguments(OK + "Transfer-Encoding: identity~Content-Length: 1~~a", "!400"),
        arguments(OK + "Transfer-Encoding: identity~~until the end", ""),
        arguments(OK + "Transfer-Encoding: chunked~~0\n\n", "200 Transfer-Encoding=chunked <>"),
        arguments(OK + "Transfer-Encoding: chunked~~1 2~", "!400"),
        arguments(OK + "Transfer-Encoding: chunked~~1~ab~", "!400"),
        arguments("HTTP/1.1 101 Switching~~", "101 <>"),
        arguments("HTTP/1.1 20 OK~~", "!400"),
        arguments("HTTP/1.1 2000~~", "!400"),
        arguments("HTTP/1.1 200OK~~", "!400"),
        arguments("HTTP/1.1 099 Low~~", "!400"),
        arguments("HTTP/1.1~~", "!400"),
        arguments("~", "!400"),
        arguments("SSH-2.0-OpenSSH~~", "!400"));
  }

  @ParameterizedTest
  @MethodSource
  void responses(String text, String expected) {
    assertAtEverySplit(text, Parsing::responses, expected);
  }

  private static void assertAtEverySplit(
      String text, BiFunction<byte[], Integer, List<String>> parser, String expected) {
    byte[] wire = bytes(text);
    for (int cut = 0; cut <= wire.length; cut++) {
      assertThat(String.join(",", parser.apply(wire, cut)))
          .as("cut at %d", cut)
          .isEqualTo(expected);
    }
  }

  static byte[] bytes(String text) {
    return text.replace("~", "\r\n").getBytes(ISO_8859_1);
  }

  private static RequestParser.Parsed parse(String request) throws BadMessage {
    return new RequestParser(Limits.DEFAULTS).parse(Input.of(bytes(request)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GET / HTTP/1.1|X: 1|false|false",
        "GET / HTTP/1.1|Connection: a, Close|true|false",
        "GET / HTTP/1.1|Connection: close~Connection: a|true|false",
        "GET / HTTP/1.1|Connection: a|false|false",
        "GET / HTTP/1.0|Connection: a|true|false",
        "GET / HTTP/1.0|Connection: Keep-Alive|false|false",
        "GET / HTTP/1.0|Connection: keep-alive, a|false|false",
        "CONNECT a:1 HTTP/1.1|X: 1|true|false",
        "PUT / HTTP/1.1|Expect: 100-Continue|false|true",
        "PUT / HTTP/1.1|Expect:|false|false",
        "PUT / HTTP/1.0|Expect: 100-continue|true|false"
      })
  void whatAHeadSaysOfItsConnection(String line, String fields, boolean closes, boolean expects)
      throws BadMessage {
    RequestParser.Parsed request = parse(line + "~Host: a~" + fields + "~~");

    assertThat(request.closes()).isEqualTo(closes);
    assertThat(request.expectsContinue()).isEqualTo(expects);
  }

  @Test
  void aRequestHasBegunOnlyAfterItsEmptyLines() throws BadMessage {
    RequestParser parser = new RequestParser(Limits.DEFAULTS);

    assertThat(parser.parse(Input.of(bytes("~")))).isNull();
    assertThat(parser.hasBegun()).isFalse();
    assertThat(parser.parse(Input.of(bytes("G")))).isNull();
    assertThat(parser.hasBegun()).isTrue();
  }

  @Test
  void aBodyKnowsWhetherItHasArrivedAndSaysWhereItWasCut() throws Exception {
    BodyDecoder declared = parse(POST + "Content-Length: 2~~").body();
    BodyDecoder chunked = parse(CHUNKED).body();
    BodyDecoder unframed =
        new ResponseParser(Limits.DEFAULTS).parse("GET", Input.of(bytes(OK + "~"))).body();

    assertThat(Stream.of("a", "ab", "abc").map(it -> declared.isAllIn(Input.of(bytes(it)))))
        .containsExactly(false, true, true);
    assertThat(chunked.isAllIn(Input.of(bytes("0~~")))).isFalse();
    assertThat(chunked.next(Input.of(bytes("1~a")))).isOne();
    chunked.advance(1);
    assertThat(chunked.next(Input.of(bytes("~2~bc")))).isEqualTo(2);
    assertThatIOException().isThrownBy(declared::onEnd).withMessageEndingWith("0 of 2 bytes");
    assertThatIOException()
        .isThrownBy(chunked::onEnd)
        .withMessageEndingWith("1 bytes, before its last chunk");
    unframed.onEnd();
    assertThat(unframed.isDone()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {OK + "A: 1~B: 2~\n", OK + "A: 1\nB: 2~~", "HTTP/1.1 200 OK\nA: 1~B: 2~~"})
  void fieldsArePassedOnWithProperLineEnds(String head) throws BadMessage {
    Output passed = new Output();

    new ResponseParser(Limits.DEFAULTS)
        .parse("GET", Input.of(bytes(head)))
        .head()
        .fields()
        .writeTo(passed);

    assertThat(passed.toByteArray()).isEqualTo(bytes("A: 1~B: 2~"));
  }

  @Test
  void whatAClientWritesIsWhatAServerReads() {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      Output wire = new Output();
      List<String> expected = new ArrayList<>();
      for (int i = random.nextInt(3); i >= 0; i--) {
        String target = "/" + text(random, '$', '~', 20);
        String name = "X" + text(random, 'a', 'z', 8);
        String value = text(random, '!', '~', 20) + text(random, '¡', 'ÿ', 3);
        String body = text(random, '\0', 'ÿ', 32);
        Http1Encoder.writeRequest(
            new RequestHead("PUT", target, Fields.of(name, value), body.length()), "a", true, wire);
        wire.write(body.getBytes(ISO_8859_1));
        expected.add(
            "PUT %s Host=a %s=%s Content-Length=%d <%s>"
                .formatted(target, name, value, body.length(), body));
      }
      assertThat(Parsing.requests(wire.toByteArray(), random.nextInt(wire.size())))
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  private static String text(Random random, char first, char last, int maxLength) {
    return random
        .ints(random.nextInt(maxLength + 1), first, last + 1)
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }

  static List<byte[]> examples() {
    return Stream.concat(requests(), responses()).map(it -> bytes((String) it.get()[0])).toList();
  }
}
