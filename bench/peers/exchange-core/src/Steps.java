import exchange.core2.core.common.OrderAction;
import exchange.core2.core.common.OrderType;
import exchange.core2.core.common.cmd.OrderCommand;
import exchange.core2.core.common.cmd.OrderCommandType;
import java.nio.ByteBuffer;

/** An array of the `Step` of bench/core/flow.hpp, as it lies in memory. An amend may change only the price. */
record Steps(ByteBuffer bytes) {
    static final int BYTES = 32;

    private static final int ID = 0, PRICE = 8, QTY = 16, ACCOUNT = 24, MARKET = 28, OP = 30, SIDE = 31;
    private static final byte CANCEL = 1, AMEND = 2, IOC = 3;
    private static final byte BUY = 0;

    /** A bid reserves funds at this price, and cannot be moved above it. */
    private static final long HIGHEST_BID = 1_000_000;

    int count() { return bytes.capacity() / BYTES; }

    void decode(int index, OrderCommand command) {
        int at = index * BYTES;
        byte op = bytes.get(at + OP);
        command.command = commandType(op);
        command.orderType = op == IOC ? OrderType.IOC : OrderType.GTC;
        command.action = bytes.get(at + SIDE) == BUY ? OrderAction.BID : OrderAction.ASK;
        command.orderId = bytes.getLong(at + ID);
        command.price = bytes.getLong(at + PRICE);
        command.reserveBidPrice = HIGHEST_BID;
        command.size = bytes.getLong(at + QTY);
        command.uid = Setup.uid(bytes.getInt(at + ACCOUNT));
        command.symbol = bytes.getChar(at + MARKET);
    }

    private static OrderCommandType commandType(byte op) {
        if (op == CANCEL)
            return OrderCommandType.CANCEL_ORDER;
        return op == AMEND ? OrderCommandType.MOVE_ORDER : OrderCommandType.PLACE_ORDER;
    }
}
