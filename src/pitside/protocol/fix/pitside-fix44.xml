<?xml version="1.0" encoding="UTF-8"?>
<!-- The FIX 4.4 that Pitside speaks, in QuickFIX's format. The venue validates by this very file. -->
<fix type="FIX" major="4" minor="4" servicepack="0">
 <header>
  <field name="BeginString" required="Y"/>
  <field name="BodyLength" required="Y"/>
  <field name="MsgType" required="Y"/>
  <field name="SenderCompID" required="Y"/>
  <field name="TargetCompID" required="Y"/>
  <field name="MsgSeqNum" required="Y"/>
  <field name="SendingTime" required="Y"/>
  <field name="PossDupFlag" required="N"/>
  <field name="PossResend" required="N"/>
  <field name="OrigSendingTime" required="N"/>
  <field name="SenderSubID" required="N"/>
  <field name="SenderLocationID" required="N"/>
  <field name="TargetSubID" required="N"/>
  <field name="TargetLocationID" required="N"/>
  <field name="OnBehalfOfCompID" required="N"/>
  <field name="OnBehalfOfSubID" required="N"/>
  <field name="OnBehalfOfLocationID" required="N"/>
  <field name="DeliverToCompID" required="N"/>
  <field name="DeliverToSubID" required="N"/>
  <field name="DeliverToLocationID" required="N"/>
  <field name="LastMsgSeqNumProcessed" required="N"/>
 </header>
 <trailer>
  <field name="CheckSum" required="Y"/>
 </trailer>
 <messages>
  <message name="Heartbeat" msgtype="0" msgcat="admin">
   <field name="TestReqID" required="N"/>
  </message>
  <message name="TestRequest" msgtype="1" msgcat="admin">
   <field name="TestReqID" required="Y"/>
  </message>
  <message name="ResendRequest" msgtype="2" msgcat="admin">
   <field name="BeginSeqNo" required="Y"/>
   <field name="EndSeqNo" required="Y"/>
  </message>
  <message name="Reject" msgtype="3" msgcat="admin">
   <field name="RefSeqNum" required="Y"/>
   <field name="RefTagID" required="N"/>
   <field name="RefMsgType" required="N"/>
   <field name="SessionRejectReason" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="SequenceReset" msgtype="4" msgcat="admin">
   <field name="GapFillFlag" required="N"/>
   <field name="NewSeqNo" required="Y"/>
  </message>
  <message name="Logout" msgtype="5" msgcat="admin">
   <field name="Text" required="N"/>
  </message>
  <message name="Logon" msgtype="A" msgcat="admin">
   <field name="EncryptMethod" required="Y"/>
   <field name="HeartBtInt" required="Y"/>
   <field name="ResetSeqNumFlag" required="N"/>
   <field name="Username" required="N"/>
   <field name="Password" required="N"/>
   <field name="CancelOnDisconnect" required="N"/>
  </message>
  <message name="NewOrderSingle" msgtype="D" msgcat="app">
   <field name="ClOrdID" required="Y"/>
   <field name="Account" required="N"/>
   <field name="HandlInst" required="N"/>
   <field name="Symbol" required="Y"/>
   <component name="OrderTerms" required="Y"/>
   <field name="TransactTime" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="NewOrderList" msgtype="E" msgcat="app">
   <field name="ListID" required="Y"/>
   <field name="BidType" required="N"/>
   <field name="TotNoOrders" required="N"/>
   <field name="ContingencyType" required="Y"/>
   <group name="NoOrders" required="Y">
    <field name="ClOrdID" required="Y"/>
    <field name="ListSeqNo" required="N"/>
    <field name="Account" required="N"/>
    <field name="HandlInst" required="N"/>
    <field name="Symbol" required="Y"/>
    <component name="OrderTerms" required="Y"/>
    <field name="TransactTime" required="N"/>
    <field name="Text" required="N"/>
   </group>
  </message>
  <message name="OrderCancelRequest" msgtype="F" msgcat="app">
   <field name="OrigClOrdID" required="Y"/>
   <field name="OrderID" required="N"/>
   <field name="ClOrdID" required="Y"/>
   <field name="Account" required="N"/>
   <field name="Symbol" required="N"/>
   <field name="Side" required="N"/>
   <field name="OrderQty" required="N"/>
   <field name="TransactTime" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="OrderCancelReplaceRequest" msgtype="G" msgcat="app">
   <field name="OrigClOrdID" required="Y"/>
   <field name="OrderID" required="N"/>
   <field name="ClOrdID" required="Y"/>
   <field name="Account" required="N"/>
   <field name="HandlInst" required="N"/>
   <field name="Symbol" required="Y"/>
   <component name="OrderTerms" required="Y"/>
   <field name="TransactTime" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="OrderMassCancelRequest" msgtype="q" msgcat="app">
   <field name="ClOrdID" required="Y"/>
   <field name="MassCancelRequestType" required="Y"/>
   <field name="Symbol" required="N"/>
   <field name="TransactTime" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="OrderStatusRequest" msgtype="H" msgcat="app">
   <field name="OrderID" required="N"/>
   <field name="ClOrdID" required="N"/>
   <field name="OrdStatusReqID" required="N"/>
   <field name="Account" required="N"/>
   <field name="Symbol" required="N"/>
   <field name="Side" required="N"/>
  </message>
  <message name="OrderMassStatusRequest" msgtype="AF" msgcat="app">
   <field name="MassStatusReqID" required="Y"/>
   <field name="MassStatusReqType" required="Y"/>
   <field name="Account" required="N"/>
   <field name="Symbol" required="N"/>
  </message>
  <message name="ExecutionReport" msgtype="8" msgcat="app">
   <field name="OrderID" required="Y"/>
   <field name="ClOrdID" required="N"/>
   <field name="OrigClOrdID" required="N"/>
   <field name="ListID" required="N"/>
   <field name="OrdStatusReqID" required="N"/>
   <field name="MassStatusReqID" required="N"/>
   <field name="LastRptRequested" required="N"/>
   <field name="ExecID" required="Y"/>
   <field name="ExecRefID" required="N"/>
   <field name="ExecType" required="Y"/>
   <field name="OrdStatus" required="Y"/>
   <field name="WorkingIndicator" required="N"/>
   <field name="OrdRejReason" required="N"/>
   <field name="ExecRestatementReason" required="N"/>
   <field name="Account" required="N"/>
   <field name="Symbol" required="Y"/>
   <field name="Side" required="Y"/>
   <field name="OrdType" required="N"/>
   <field name="OrderQty" required="N"/>
   <field name="CashOrderQty" required="N"/>
   <field name="Price" required="N"/>
   <field name="StopPx" required="N"/>
   <field name="TimeInForce" required="N"/>
   <field name="ExpireTime" required="N"/>
   <field name="ExecInst" required="N"/>
   <field name="MaxFloor" required="N"/>
   <field name="TriggerPriceDirection" required="N"/>
   <field name="SelfMatchPreventionInstruction" required="N"/>
   <field name="TrailingDelta" required="N"/>
   <field name="PositionSide" required="N"/>
   <field name="ClosePosition" required="N"/>
   <field name="TriggerBy" required="N"/>
   <field name="LastQty" required="N"/>
   <field name="LastPx" required="N"/>
   <field name="LastLiquidityInd" required="N"/>
   <field name="TradeID" required="N"/>
   <field name="LeavesQty" required="Y"/>
   <field name="CumQty" required="Y"/>
   <field name="AvgPx" required="Y"/>
   <field name="TransactTime" required="N"/>
   <field name="Commission" required="N"/>
   <field name="CommType" required="N"/>
   <field name="CommCurrency" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="OrderCancelReject" msgtype="9" msgcat="app">
   <field name="OrderID" required="Y"/>
   <field name="ClOrdID" required="Y"/>
   <field name="OrigClOrdID" required="Y"/>
   <field name="OrdStatus" required="Y"/>
   <field name="CxlRejResponseTo" required="Y"/>
   <field name="CxlRejReason" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="OrderMassCancelReport" msgtype="r" msgcat="app">
   <field name="ClOrdID" required="N"/>
   <field name="OrderID" required="Y"/>
   <field name="MassCancelRequestType" required="Y"/>
   <field name="MassCancelResponse" required="Y"/>
   <field name="MassCancelRejectReason" required="N"/>
   <field name="Symbol" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="ListStatus" msgtype="N" msgcat="app">
   <field name="ListID" required="Y"/>
   <field name="ListStatusType" required="Y"/>
   <field name="NoRpts" required="Y"/>
   <field name="ListOrderStatus" required="Y"/>
   <field name="RptSeq" required="Y"/>
   <field name="ListStatusText" required="N"/>
   <field name="TotNoOrders" required="Y"/>
   <group name="NoOrders" required="Y">
    <field name="ClOrdID" required="Y"/>
    <field name="CumQty" required="Y"/>
    <field name="OrdStatus" required="Y"/>
    <field name="LeavesQty" required="Y"/>
    <field name="CxlQty" required="Y"/>
    <field name="AvgPx" required="Y"/>
   </group>
  </message>
  <message name="BusinessMessageReject" msgtype="j" msgcat="app">
   <field name="RefSeqNum" required="N"/>
   <field name="RefMsgType" required="Y"/>
   <field name="BusinessRejectRefID" required="N"/>
   <field name="BusinessRejectReason" required="Y"/>
   <field name="Text" required="N"/>
  </message>
  <message name="News" msgtype="B" msgcat="app">
   <field name="Headline" required="Y"/>
   <group name="NoLinesOfText" required="Y">
    <field name="Text" required="Y"/>
   </group>
  </message>
  <message name="SecurityListRequest" msgtype="x" msgcat="app">
   <field name="SecurityReqID" required="Y"/>
   <field name="SecurityListRequestType" required="Y"/>
   <field name="Symbol" required="N"/>
  </message>
  <message name="SecurityList" msgtype="y" msgcat="app">
   <field name="SecurityReqID" required="Y"/>
   <field name="SecurityResponseID" required="Y"/>
   <field name="SecurityRequestResult" required="Y"/>
   <field name="TotNoRelatedSym" required="N"/>
   <field name="LastFragment" required="N"/>
   <group name="NoRelatedSym" required="N">
    <field name="Symbol" required="Y"/>
    <field name="SecurityType" required="N"/>
    <field name="Currency" required="N"/>
    <field name="RoundLot" required="N"/>
    <field name="MinTradeVol" required="N"/>
    <field name="MaxTradeVol" required="N"/>
    <field name="MinPriceIncrement" required="N"/>
    <field name="SecurityTradingStatus" required="N"/>
   </group>
  </message>
  <message name="SecurityStatusRequest" msgtype="e" msgcat="app">
   <field name="SecurityStatusReqID" required="Y"/>
   <field name="Symbol" required="Y"/>
   <field name="SubscriptionRequestType" required="Y"/>
  </message>
  <message name="SecurityStatus" msgtype="f" msgcat="app">
   <field name="SecurityStatusReqID" required="N"/>
   <field name="Symbol" required="Y"/>
   <field name="UnsolicitedIndicator" required="N"/>
   <field name="SecurityTradingStatus" required="N"/>
   <field name="BuyVolume" required="N"/>
   <field name="SellVolume" required="N"/>
   <field name="HighPx" required="N"/>
   <field name="LowPx" required="N"/>
   <field name="LastPx" required="N"/>
   <field name="Text" required="N"/>
  </message>
  <message name="MarketDataRequest" msgtype="V" msgcat="app">
   <field name="MDReqID" required="Y"/>
   <field name="SubscriptionRequestType" required="Y"/>
   <field name="MarketDepth" required="Y"/>
   <field name="MDUpdateType" required="N"/>
   <field name="AggregatedBook" required="N"/>
   <group name="NoMDEntryTypes" required="Y">
    <field name="MDEntryType" required="Y"/>
   </group>
   <group name="NoRelatedSym" required="Y">
    <field name="Symbol" required="Y"/>
   </group>
  </message>
  <message name="MarketDataSnapshotFullRefresh" msgtype="W" msgcat="app">
   <field name="MDReqID" required="N"/>
   <field name="Symbol" required="Y"/>
   <group name="NoMDEntries" required="Y">
    <field name="MDEntryType" required="Y"/>
    <field name="MDEntryID" required="N"/>
    <field name="MDEntryPx" required="N"/>
    <field name="MDEntrySize" required="N"/>
   </group>
  </message>
  <message name="MarketDataIncrementalRefresh" msgtype="X" msgcat="app">
   <field name="MDReqID" required="N"/>
   <group name="NoMDEntries" required="Y">
    <field name="MDUpdateAction" required="Y"/>
    <field name="MDEntryType" required="N"/>
    <field name="MDEntryID" required="N"/>
    <field name="Symbol" required="N"/>
    <field name="MDEntryPx" required="N"/>
    <field name="MDEntrySize" required="N"/>
    <field name="MDEntryDate" required="N"/>
    <field name="MDEntryTime" required="N"/>
    <field name="TradeID" required="N"/>
    <field name="AggressorSide" required="N"/>
   </group>
  </message>
  <message name="MarketDataRequestReject" msgtype="Y" msgcat="app">
   <field name="MDReqID" required="Y"/>
   <field name="MDReqRejReason" required="N"/>
   <field name="Text" required="N"/>
  </message>
 </messages>
 <components>
  <component name="OrderTerms">
   <field name="Side" required="Y"/>
   <field name="OrdType" required="Y"/>
   <field name="OrderQty" required="N"/>
   <field name="CashOrderQty" required="N"/>
   <field name="Price" required="N"/>
   <field name="StopPx" required="N"/>
   <field name="TimeInForce" required="N"/>
   <field name="ExpireTime" required="N"/>
   <field name="ExecInst" required="N"/>
   <field name="MaxFloor" required="N"/>
   <field name="TriggerPriceDirection" required="N"/>
   <field name="SelfMatchPreventionInstruction" required="N"/>
   <field name="TrailingDelta" required="N"/>
   <field name="PositionSide" required="N"/>
   <field name="ClosePosition" required="N"/>
   <field name="TriggerBy" required="N"/>
  </component>
 </components>
 <fields>
  <field number="1" name="Account" type="STRING"/>
  <field number="6" name="AvgPx" type="PRICE"/>
  <field number="7" name="BeginSeqNo" type="SEQNUM"/>
  <field number="8" name="BeginString" type="STRING"/>
  <field number="9" name="BodyLength" type="LENGTH"/>
  <field number="10" name="CheckSum" type="STRING"/>
  <field number="11" name="ClOrdID" type="STRING"/>
  <field number="12" name="Commission" type="AMT"/>
  <field number="13" name="CommType" type="CHAR">
   <value enum="3" description="ABSOLUTE"/>
  </field>
  <field number="14" name="CumQty" type="QTY"/>
  <field number="15" name="Currency" type="CURRENCY"/>
  <field number="16" name="EndSeqNo" type="SEQNUM"/>
  <field number="17" name="ExecID" type="STRING"/>
  <field number="18" name="ExecInst" type="MULTIPLEVALUESTRING">
   <value enum="6" description="PARTICIPATE_DONT_INITIATE"/>
   <value enum="E" description="DO_NOT_INCREASE"/>
  </field>
  <field number="19" name="ExecRefID" type="STRING"/>
  <field number="21" name="HandlInst" type="CHAR">
   <value enum="1" description="AUTOMATED_PRIVATE"/>
   <value enum="2" description="AUTOMATED_PUBLIC"/>
   <value enum="3" description="MANUAL"/>
  </field>
  <field number="31" name="LastPx" type="PRICE"/>
  <field number="32" name="LastQty" type="QTY"/>
  <field number="33" name="NoLinesOfText" type="NUMINGROUP"/>
  <field number="34" name="MsgSeqNum" type="SEQNUM"/>
  <field number="35" name="MsgType" type="STRING"/>
  <field number="36" name="NewSeqNo" type="SEQNUM"/>
  <field number="37" name="OrderID" type="STRING"/>
  <field number="38" name="OrderQty" type="QTY"/>
  <field number="39" name="OrdStatus" type="CHAR">
   <value enum="0" description="NEW"/>
   <value enum="1" description="PARTIALLY_FILLED"/>
   <value enum="2" description="FILLED"/>
   <value enum="4" description="CANCELED"/>
   <value enum="8" description="REJECTED"/>
   <value enum="C" description="EXPIRED"/>
   <value enum="E" description="PENDING_REPLACE"/>
  </field>
  <field number="40" name="OrdType" type="CHAR">
   <value enum="1" description="MARKET"/>
   <value enum="2" description="LIMIT"/>
   <value enum="3" description="STOP"/>
   <value enum="4" description="STOP_LIMIT"/>
  </field>
  <field number="41" name="OrigClOrdID" type="STRING"/>
  <field number="43" name="PossDupFlag" type="BOOLEAN"/>
  <field number="44" name="Price" type="PRICE"/>
  <field number="45" name="RefSeqNum" type="SEQNUM"/>
  <field number="49" name="SenderCompID" type="STRING"/>
  <field number="50" name="SenderSubID" type="STRING"/>
  <field number="52" name="SendingTime" type="UTCTIMESTAMP"/>
  <field number="54" name="Side" type="CHAR">
   <value enum="1" description="BUY"/>
   <value enum="2" description="SELL"/>
   <value enum="7" description="UNDISCLOSED"/>
  </field>
  <field number="55" name="Symbol" type="STRING"/>
  <field number="56" name="TargetCompID" type="STRING"/>
  <field number="57" name="TargetSubID" type="STRING"/>
  <field number="58" name="Text" type="STRING"/>
  <field number="59" name="TimeInForce" type="CHAR">
   <value enum="0" description="DAY"/>
   <value enum="1" description="GOOD_TILL_CANCEL"/>
   <value enum="3" description="IMMEDIATE_OR_CANCEL"/>
   <value enum="4" description="FILL_OR_KILL"/>
   <value enum="6" description="GOOD_TILL_DATE"/>
  </field>
  <field number="60" name="TransactTime" type="UTCTIMESTAMP"/>
  <field number="66" name="ListID" type="STRING"/>
  <field number="67" name="ListSeqNo" type="INT"/>
  <field number="68" name="TotNoOrders" type="INT"/>
  <field number="73" name="NoOrders" type="NUMINGROUP"/>
  <field number="82" name="NoRpts" type="INT"/>
  <field number="83" name="RptSeq" type="INT"/>
  <field number="84" name="CxlQty" type="QTY"/>
  <field number="97" name="PossResend" type="BOOLEAN"/>
  <field number="98" name="EncryptMethod" type="INT">
   <value enum="0" description="NONE"/>
  </field>
  <field number="99" name="StopPx" type="PRICE"/>
  <field number="102" name="CxlRejReason" type="INT">
   <value enum="0" description="TOO_LATE_TO_CANCEL"/>
   <value enum="1" description="UNKNOWN_ORDER"/>
   <value enum="2" description="BROKER_OPTION"/>
   <value enum="6" description="DUPLICATE_CLORDID"/>
   <value enum="99" description="OTHER"/>
  </field>
  <field number="103" name="OrdRejReason" type="INT">
   <value enum="0" description="BROKER_OPTION"/>
   <value enum="1" description="UNKNOWN_SYMBOL"/>
   <value enum="2" description="EXCHANGE_CLOSED"/>
   <value enum="3" description="ORDER_EXCEEDS_LIMIT"/>
   <value enum="5" description="UNKNOWN_ORDER"/>
   <value enum="6" description="DUPLICATE_ORDER"/>
   <value enum="11" description="UNSUPPORTED_ORDER_CHARACTERISTIC"/>
   <value enum="13" description="INCORRECT_QUANTITY"/>
   <value enum="15" description="UNKNOWN_ACCOUNT"/>
   <value enum="99" description="OTHER"/>
  </field>
  <field number="108" name="HeartBtInt" type="INT"/>
  <field number="111" name="MaxFloor" type="QTY"/>
  <field number="112" name="TestReqID" type="STRING"/>
  <field number="115" name="OnBehalfOfCompID" type="STRING"/>
  <field number="116" name="OnBehalfOfSubID" type="STRING"/>
  <field number="122" name="OrigSendingTime" type="UTCTIMESTAMP"/>
  <field number="123" name="GapFillFlag" type="BOOLEAN"/>
  <field number="126" name="ExpireTime" type="UTCTIMESTAMP"/>
  <field number="128" name="DeliverToCompID" type="STRING"/>
  <field number="129" name="DeliverToSubID" type="STRING"/>
  <field number="141" name="ResetSeqNumFlag" type="BOOLEAN"/>
  <field number="142" name="SenderLocationID" type="STRING"/>
  <field number="143" name="TargetLocationID" type="STRING"/>
  <field number="144" name="OnBehalfOfLocationID" type="STRING"/>
  <field number="145" name="DeliverToLocationID" type="STRING"/>
  <field number="146" name="NoRelatedSym" type="NUMINGROUP"/>
  <field number="148" name="Headline" type="STRING"/>
  <field number="150" name="ExecType" type="CHAR">
   <value enum="0" description="NEW"/>
   <value enum="4" description="CANCELED"/>
   <value enum="5" description="REPLACED"/>
   <value enum="8" description="REJECTED"/>
   <value enum="C" description="EXPIRED"/>
   <value enum="D" description="RESTATED"/>
   <value enum="E" description="PENDING_REPLACE"/>
   <value enum="F" description="TRADE"/>
   <value enum="H" description="TRADE_CANCEL"/>
   <value enum="I" description="ORDER_STATUS"/>
   <value enum="L" description="TRIGGERED"/>
  </field>
  <field number="151" name="LeavesQty" type="QTY"/>
  <field number="152" name="CashOrderQty" type="QTY"/>
  <field number="167" name="SecurityType" type="STRING">
   <value enum="FOR" description="SPOT"/>
   <value enum="FUT" description="PERPETUAL"/>
  </field>
  <field number="262" name="MDReqID" type="STRING"/>
  <field number="263" name="SubscriptionRequestType" type="CHAR">
   <value enum="0" description="SNAPSHOT"/>
   <value enum="1" description="SNAPSHOT_PLUS_UPDATES"/>
   <value enum="2" description="UNSUBSCRIBE"/>
  </field>
  <field number="264" name="MarketDepth" type="INT"/>
  <field number="265" name="MDUpdateType" type="INT">
   <value enum="0" description="FULL_REFRESH"/>
   <value enum="1" description="INCREMENTAL_REFRESH"/>
  </field>
  <field number="266" name="AggregatedBook" type="BOOLEAN"/>
  <field number="267" name="NoMDEntryTypes" type="NUMINGROUP"/>
  <field number="268" name="NoMDEntries" type="NUMINGROUP"/>
  <field number="269" name="MDEntryType" type="CHAR">
   <value enum="0" description="BID"/>
   <value enum="1" description="OFFER"/>
   <value enum="2" description="TRADE"/>
  </field>
  <field number="270" name="MDEntryPx" type="PRICE"/>
  <field number="271" name="MDEntrySize" type="QTY"/>
  <field number="272" name="MDEntryDate" type="UTCDATEONLY"/>
  <field number="273" name="MDEntryTime" type="UTCTIMEONLY"/>
  <field number="278" name="MDEntryID" type="STRING"/>
  <field number="279" name="MDUpdateAction" type="CHAR">
   <value enum="0" description="NEW"/>
   <value enum="1" description="CHANGE"/>
   <value enum="2" description="DELETE"/>
  </field>
  <field number="281" name="MDReqRejReason" type="CHAR">
   <value enum="0" description="UNKNOWN_SYMBOL"/>
   <value enum="1" description="DUPLICATE_MDREQID"/>
   <value enum="2" description="INSUFFICIENT_BANDWIDTH"/>
   <value enum="5" description="UNSUPPORTED_MARKETDEPTH"/>
   <value enum="6" description="UNSUPPORTED_MDUPDATETYPE"/>
   <value enum="8" description="UNSUPPORTED_MDENTRYTYPE"/>
  </field>
  <field number="320" name="SecurityReqID" type="STRING"/>
  <field number="322" name="SecurityResponseID" type="STRING"/>
  <field number="324" name="SecurityStatusReqID" type="STRING"/>
  <field number="325" name="UnsolicitedIndicator" type="BOOLEAN"/>
  <field number="326" name="SecurityTradingStatus" type="INT">
   <value enum="2" description="TRADING_HALT"/>
   <value enum="17" description="READY_TO_TRADE"/>
   <value enum="18" description="NOT_AVAILABLE_FOR_TRADING"/>
   <value enum="19" description="NOT_TRADED_ON_THIS_MARKET"/>
   <value enum="20" description="UNKNOWN_OR_INVALID"/>
   <value enum="21" description="PRE_OPEN"/>
  </field>
  <field number="330" name="BuyVolume" type="QTY"/>
  <field number="331" name="SellVolume" type="QTY"/>
  <field number="332" name="HighPx" type="PRICE"/>
  <field number="333" name="LowPx" type="PRICE"/>
  <field number="369" name="LastMsgSeqNumProcessed" type="SEQNUM"/>
  <field number="371" name="RefTagID" type="INT"/>
  <field number="372" name="RefMsgType" type="STRING"/>
  <field number="373" name="SessionRejectReason" type="INT"/>
  <field number="378" name="ExecRestatementReason" type="INT">
   <value enum="5" description="PARTIAL_DECLINE_OF_ORDERQTY"/>
  </field>
  <field number="379" name="BusinessRejectRefID" type="STRING"/>
  <field number="380" name="BusinessRejectReason" type="INT"/>
  <field number="393" name="TotNoRelatedSym" type="INT"/>
  <field number="394" name="BidType" type="INT">
   <value enum="3" description="NO_BIDDING_PROCESS"/>
  </field>
  <field number="429" name="ListStatusType" type="INT">
   <value enum="2" description="RESPONSE"/>
  </field>
  <field number="431" name="ListOrderStatus" type="INT">
   <value enum="7" description="REJECT"/>
  </field>
  <field number="434" name="CxlRejResponseTo" type="CHAR">
   <value enum="1" description="ORDER_CANCEL_REQUEST"/>
   <value enum="2" description="ORDER_CANCEL_REPLACE_REQUEST"/>
  </field>
  <field number="444" name="ListStatusText" type="STRING"/>
  <field number="479" name="CommCurrency" type="CURRENCY"/>
  <field number="530" name="MassCancelRequestType" type="CHAR">
   <value enum="1" description="CANCEL_ORDERS_FOR_A_SECURITY"/>
   <value enum="7" description="CANCEL_ALL_ORDERS"/>
  </field>
  <field number="531" name="MassCancelResponse" type="CHAR">
   <value enum="0" description="CANCEL_REQUEST_REJECTED"/>
   <value enum="1" description="CANCEL_ORDERS_FOR_A_SECURITY"/>
   <value enum="7" description="CANCEL_ALL_ORDERS"/>
  </field>
  <field number="532" name="MassCancelRejectReason" type="STRING">
   <value enum="1" description="INVALID_OR_UNKNOWN_SECURITY"/>
   <value enum="99" description="OTHER"/>
  </field>
  <field number="553" name="Username" type="STRING"/>
  <field number="554" name="Password" type="STRING"/>
  <field number="559" name="SecurityListRequestType" type="INT">
   <value enum="0" description="SYMBOL"/>
   <value enum="4" description="ALL_SECURITIES"/>
  </field>
  <field number="560" name="SecurityRequestResult" type="INT">
   <value enum="0" description="VALID_REQUEST"/>
   <value enum="2" description="NO_INSTRUMENTS_FOUND"/>
  </field>
  <field number="561" name="RoundLot" type="QTY"/>
  <field number="562" name="MinTradeVol" type="QTY"/>
  <field number="584" name="MassStatusReqID" type="STRING"/>
  <field number="585" name="MassStatusReqType" type="INT">
   <value enum="1" description="STATUS_FOR_ORDERS_FOR_A_SECURITY"/>
   <value enum="7" description="STATUS_FOR_ALL_ORDERS"/>
  </field>
  <field number="636" name="WorkingIndicator" type="BOOLEAN"/>
  <field number="790" name="OrdStatusReqID" type="STRING"/>
  <field number="851" name="LastLiquidityInd" type="INT">
   <value enum="1" description="ADDED_LIQUIDITY"/>
   <value enum="2" description="REMOVED_LIQUIDITY"/>
  </field>
  <field number="893" name="LastFragment" type="BOOLEAN"/>
  <field number="912" name="LastRptRequested" type="BOOLEAN"/>
  <field number="969" name="MinPriceIncrement" type="PRICE"/>
  <field number="1003" name="TradeID" type="STRING"/>
  <field number="1109" name="TriggerPriceDirection" type="CHAR">
   <value enum="U" description="AT_OR_ABOVE"/>
   <value enum="D" description="AT_OR_BELOW"/>
  </field>
  <field number="1140" name="MaxTradeVol" type="QTY"/>
  <field number="1385" name="ContingencyType" type="INT">
   <value enum="1" description="ONE_CANCELS_THE_OTHER"/>
   <value enum="2" description="ONE_TRIGGERS_THE_OTHER"/>
  </field>
  <field number="2446" name="AggressorSide" type="CHAR">
   <value enum="1" description="BUY"/>
   <value enum="2" description="SELL"/>
  </field>
  <field number="2964" name="SelfMatchPreventionInstruction" type="CHAR">
   <value enum="1" description="EXPIRE_TAKER"/>
   <value enum="2" description="EXPIRE_MAKER"/>
   <value enum="3" description="EXPIRE_BOTH"/>
   <value enum="D" description="DECREMENT"/>
   <value enum="N" description="NONE"/>
  </field>
  <field number="8013" name="CancelOnDisconnect" type="BOOLEAN"/>
  <field number="9001" name="TrailingDelta" type="FLOAT"/>
  <field number="9002" name="PositionSide" type="CHAR">
   <value enum="B" description="BOTH"/>
   <value enum="L" description="LONG"/>
   <value enum="S" description="SHORT"/>
  </field>
  <field number="9003" name="ClosePosition" type="BOOLEAN"/>
  <field number="9004" name="TriggerBy" type="CHAR">
   <value enum="L" description="LAST"/>
   <value enum="M" description="MARK"/>
  </field>
 </fields>
</fix>
