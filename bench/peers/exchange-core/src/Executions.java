import exchange.core2.core.common.MatcherEventType;
import exchange.core2.core.common.MatcherTradeEvent;
import exchange.core2.core.common.cmd.CommandResultCode;
import exchange.core2.core.common.cmd.OrderCommand;
import java.nio.ByteBuffer;

/** A turn's trades, as an array of the `Execution` of bench/core/flow.hpp. */
final class Executions {
    private static final int BYTES = 32;

    private ByteBuffer bytes = Main.buffer(0);

    /** Makes room for a trade a step, which no synthetic flow comes near. */
    void clear(int steps) { bytes = bytes.capacity() < steps * BYTES ? Main.buffer(steps * BYTES) : bytes.clear(); }

    /** Takes the trades of a finished command, and throws if it was refused. */
    void collect(OrderCommand command) {
        if (command.resultCode != CommandResultCode.SUCCESS)
            throw new IllegalStateException("refused: " + command);
        for (MatcherTradeEvent event = command.matcherEvent; event != null; event = event.nextEvent) {
            if (event.eventType != MatcherEventType.TRADE)
                continue;
            bytes.putLong(event.matchedOrderId).putLong(command.orderId).putLong(event.price).putLong(event.size);
        }
    }

    int count() { return bytes.position() / BYTES; }

    ByteBuffer bytes() { return bytes.slice(0, bytes.position()); }
}
