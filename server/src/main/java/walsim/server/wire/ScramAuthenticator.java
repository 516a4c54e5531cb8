package walsim.server.wire;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ServerFinalMessage;
import com.ongres.scram.common.ServerFirstMessage;
import com.ongres.scram.common.StringPreparation;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;

/**
 * The server's side of SCRAM-SHA-256 (RFC 7677), without channel binding. It keeps the keys that
 * are derived from the password, and not the password. Thread-safe.
 */
final class ScramAuthenticator {
  private static final int ITERATION_COUNT = 4096;
  private static final int SALT_SIZE = 16;
  private static final int NONCE_SIZE = 24;

  private static final int SASL_REQUEST = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;

  /** The library's parser refuses the empty user name that libpq sends. */
  private static final Pattern CLIENT_FIRST =
      Pattern.compile("(?<header>[ny],,)(?<bare>n=[^,]*+,r=(?<nonce>[!-+\\--~]++)(?:,.*+)?)");

  private static final Pattern CLIENT_FINAL =
      Pattern.compile(
          "(?<signed>c=(?<binding>[^,]*+),r=(?<nonce>[^,]++).*),p=(?<proof>[A-Za-z0-9+/]{43}=)");

  private final SecureRandom random = new SecureRandom();
  private final byte[] salt = ScramFunctions.salt(SALT_SIZE, random);
  private final byte[] storedKey;
  private final byte[] serverKey;

  ScramAuthenticator(String password) {
    byte[] saltedPassword =
        ScramFunctions.saltedPassword(
            SCRAM_SHA_256,
            StringPreparation.POSTGRESQL_PREPARATION,
            password.toCharArray(),
            salt,
            ITERATION_COUNT);
    storedKey =
        ScramFunctions.storedKey(
            SCRAM_SHA_256, ScramFunctions.clientKey(SCRAM_SHA_256, saltedPassword));
    serverKey = ScramFunctions.serverKey(SCRAM_SHA_256, saltedPassword);
  }

  /** Runs the exchange, and throws a {@link SqlException} unless the client knows the password. */
  void authenticateClient(String userName, MessageReader in, MessageWriter out) {
    out.beginMessage('R').writeInt32(SASL_REQUEST);
    out.writeString(SCRAM_SHA_256.getName()).writeUint8(0).endMessage();
    awaitResponse(in, out);
    if (!in.readString().equals(SCRAM_SHA_256.getName())) {
      throw ProtocolErrors.createViolation(
          "client selected an invalid SASL authentication mechanism");
    }
    int initialLength = in.readInt32();
    if (initialLength == -1) {
      writeChallenge(SASL_CONTINUE, "", out);
      awaitResponse(in, out);
      initialLength = in.getRemainingCount();
    }
    Matcher first = parseResponse(CLIENT_FIRST, in.readBytes(initialLength));
    var challenge =
        new ServerFirstMessage(
            first.group("nonce"),
            ScramFunctions.nonce(NONCE_SIZE, random),
            Base64.getEncoder().encodeToString(salt),
            ITERATION_COUNT);
    writeChallenge(SASL_CONTINUE, challenge.toString(), out);

    awaitResponse(in, out);
    Matcher last = parseResponse(CLIENT_FINAL, in.readBytes(in.getRemainingCount()));
    String binding = Base64.getEncoder().encodeToString(first.group("header").getBytes(ISO_8859_1));
    if (!last.group("binding").equals(binding)
        || !last.group("nonce").equals(challenge.getNonce())) {
      throw ProtocolErrors.createViolation("invalid SCRAM response");
    }
    String signedText = first.group("bare") + "," + challenge + "," + last.group("signed");
    byte[] proof = Base64.getDecoder().decode(last.group("proof"));
    if (!ScramFunctions.verifyClientProof(SCRAM_SHA_256, proof, storedKey, signedText)) {
      throw new SqlException(
          SqlState.INVALID_PASSWORD,
          "password authentication failed for user \"" + userName + "\"");
    }
    byte[] signature = ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, signedText);
    writeChallenge(SASL_FINAL, new ServerFinalMessage(signature).toString(), out);
  }

  private static void writeChallenge(int code, String text, MessageWriter out) {
    out.beginMessage('R').writeInt32(code).buffer().appendUtf8(text);
    out.endMessage();
  }

  private static void awaitResponse(MessageReader in, MessageWriter out) {
    out.flush();
    FrontendMessage type = in.readMessage(FrontendMessage.MAX_SMALL_SIZE);
    if (type != FrontendMessage.SASL_RESPONSE) {
      throw ProtocolErrors.createViolation(
          "expected SASL response, got message type " + type.code());
    }
  }

  private static Matcher parseResponse(Pattern syntax, Datum response) {
    Matcher fields = syntax.matcher(new String(response.toArray(), UTF_8));
    if (!fields.matches()) {
      throw ProtocolErrors.createViolation("malformed SCRAM message");
    }
    return fields;
  }
}
