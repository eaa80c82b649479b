import java.util.concurrent.CountDownLatch;
import quickfix.*;
import quickfix.field.*;
import quickfix.fix44.NewOrderSingle;

/** Logs on with the configuration that a sandbox wrote, buys, and prints the fill as each of two sessions tells it. */
public final class Trader extends ApplicationAdapter {
    private final CountDownLatch logons = new CountDownLatch(3);
    private final CountDownLatch fills = new CountDownLatch(2);

    @Override
    public void onLogon(SessionID session) {
        logons.countDown();
    }

    @Override
    public void fromApp(Message report, SessionID session) throws FieldNotFound {
        if (report.getChar(OrdStatus.FIELD) != OrdStatus.FILLED)
            return;
        System.out.println(String.join(
            " ", "filled", session.getTargetCompID(), report.getString(CumQty.FIELD), report.getString(AvgPx.FIELD)));
        fills.countDown();
    }

    public static void main(String[] arguments) throws Exception {
        var settings = new SessionSettings(arguments[0]);
        var trader = new Trader();
        var initiator =
            new SocketInitiator(trader, new FileStoreFactory(settings), settings, new DefaultMessageFactory());
        initiator.start();
        trader.logons.await();
        var order = new NewOrderSingle(
            new ClOrdID("java-1"), new Side(Side.BUY), new TransactTime(), new OrdType(OrdType.MARKET));
        order.set(new Symbol("BTCUSDT"));
        order.set(new OrderQty(0.25));
        Session.sendToTarget(order, "CLIENT", "PITSIDE");
        trader.fills.await();
        initiator.stop();
    }
}
