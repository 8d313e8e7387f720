package io.pollux.samples.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.ClientTls;
import io.pollux.scheduler.Login;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.text.Normalizer;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Logs in to PostgreSQL by SCRAM-SHA-256 (RFC 5802), after turning to TLS if it is given one. */
record PgLogin(String user, String password, @Nullable ClientTls tls)
    implements Login<PgMessage, PgMessage> {
  private static final int SUCCESS = 0;
  private static final int SASL = 10;
  private static final Pattern CHALLENGE = Pattern.compile("r=([^,]+),s=([^,]+),i=(\\d{1,7})");

  @Override
  public void run(Conversation<PgMessage, PgMessage> server) throws Exception {
    if (tls != null) {
      require(server.request(PgMessage.TLS_REQUEST).type() == 'S', "the server does not offer TLS");
      server.startTls(tls);
    }
    String version = "\0\3\0\0";
    PgMessage start =
        PgMessage.of(
            PgMessage.UNTYPED,
            version
                + String.join(
                    "\0", "user", user, "database", "postgres", "client_encoding", "UTF8", "\0"));
    int method = ByteBuffer.wrap(server.request(start).orThrow().body()).getInt();
    require(method == SUCCESS || method == SASL, "the server wants a login other than SCRAM");
    if (method == SASL) {
      scram(server);
    }
    while (server.receive().orThrow().type() != 'Z') {
      // The server's settings are of no use here.
    }
  }

  private void scram(Conversation<PgMessage, PgMessage> server) throws Exception {
    String nonce = UUID.randomUUID().toString();
    String first = "n=,r=" + nonce;
    String opening = "SCRAM-SHA-256\0" + "\0\0\0" + (char) (3 + first.length()) + "n,," + first;
    String challenge = server.request(PgMessage.of('p', opening)).orThrow().textFrom(4);
    Matcher parts = CHALLENGE.matcher(challenge);
    require(
        parts.matches() && parts.group(1).startsWith(nonce), "the server's challenge is not valid");

    PBEKeySpec salting =
        new PBEKeySpec(
            Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray(),
            Base64.getDecoder().decode(parts.group(2)),
            Integer.parseInt(parts.group(3)),
            256);
    byte[] salted =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(salting).getEncoded();
    String last = "c=biws,r=" + parts.group(1);
    String all = String.join(",", first, challenge, last);
    byte[] proof = hmac(salted, "Client Key");
    byte[] signature = hmac(MessageDigest.getInstance("SHA-256").digest(proof), all);
    for (int i = 0; i < proof.length; i++) {
      proof[i] ^= signature[i];
    }

    Base64.Encoder base64 = Base64.getEncoder();
    PgMessage verdict =
        server.request(PgMessage.of('p', last + ",p=" + base64.encodeToString(proof)));
    String expected = "v=" + base64.encodeToString(hmac(hmac(salted, "Server Key"), all));
    require(
        verdict.orThrow().textFrom(4).equals(expected), "the server does not know the password");
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  private static void require(boolean condition, String otherwise) throws ProtocolException {
    if (!condition) {
      throw new ProtocolException(otherwise);
    }
  }
}
