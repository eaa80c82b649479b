#pragma once

#include <cstdint>
#include <string_view>

namespace pitside::fix {

/// A field's number, with the text that begins the field ready for one store.
struct Tag {
    /// From 1 to 9,999,999.
    constexpr explicit Tag(std::int32_t given) noexcept : number{given} {
        for (; given > 0; given /= 10, ++size) text = text << 8 | static_cast<unsigned>('0' + given % 10);
    }

    std::int32_t number;
    std::uint32_t size = 1;
    std::uint64_t text = '=';
};

namespace tag {
constexpr Tag account{1};
constexpr Tag avg_px{6};
constexpr Tag begin_seq_no{7};
constexpr Tag cl_ord_id{11};
constexpr Tag commission{12};
constexpr Tag comm_type{13};
constexpr Tag cum_qty{14};
constexpr Tag currency{15};
constexpr Tag end_seq_no{16};
constexpr Tag exec_id{17};
constexpr Tag exec_inst{18};
constexpr Tag exec_ref_id{19};
constexpr Tag last_px{31};
constexpr Tag last_qty{32};
constexpr Tag no_lines_of_text{33};
constexpr Tag msg_seq_num{34};
constexpr Tag msg_type{35};
constexpr Tag new_seq_no{36};
constexpr Tag order_id{37};
constexpr Tag order_qty{38};
constexpr Tag ord_status{39};
constexpr Tag ord_type{40};
constexpr Tag orig_cl_ord_id{41};
constexpr Tag poss_dup_flag{43};
constexpr Tag price{44};
constexpr Tag ref_seq_num{45};
constexpr Tag sender_comp_id{49};
constexpr Tag sending_time{52};
constexpr Tag side{54};
constexpr Tag symbol{55};
constexpr Tag target_comp_id{56};
constexpr Tag text{58};
constexpr Tag time_in_force{59};
constexpr Tag transact_time{60};
constexpr Tag list_id{66};
constexpr Tag tot_no_orders{68};
constexpr Tag no_orders{73};
constexpr Tag no_rpts{82};
constexpr Tag rpt_seq{83};
constexpr Tag cxl_qty{84};
constexpr Tag poss_resend{97};
constexpr Tag encrypt_method{98};
constexpr Tag stop_px{99};
constexpr Tag cxl_rej_reason{102};
constexpr Tag ord_rej_reason{103};
constexpr Tag heart_bt_int{108};
constexpr Tag max_floor{111};
constexpr Tag test_req_id{112};
constexpr Tag on_behalf_of_comp_id{115};
constexpr Tag on_behalf_of_sub_id{116};
constexpr Tag orig_sending_time{122};
constexpr Tag gap_fill_flag{123};
constexpr Tag expire_time{126};
constexpr Tag deliver_to_comp_id{128};
constexpr Tag deliver_to_sub_id{129};
constexpr Tag reset_seq_num_flag{141};
constexpr Tag on_behalf_of_location_id{144};
constexpr Tag deliver_to_location_id{145};
constexpr Tag no_related_sym{146};
constexpr Tag headline{148};
constexpr Tag exec_type{150};
constexpr Tag leaves_qty{151};
constexpr Tag cash_order_qty{152};
constexpr Tag security_type{167};
constexpr Tag md_req_id{262};
constexpr Tag subscription_request_type{263};
constexpr Tag market_depth{264};
constexpr Tag md_update_type{265};
constexpr Tag aggregated_book{266};
constexpr Tag no_md_entry_types{267};
constexpr Tag no_md_entries{268};
constexpr Tag md_entry_type{269};
constexpr Tag md_entry_px{270};
constexpr Tag md_entry_size{271};
constexpr Tag md_entry_date{272};
constexpr Tag md_entry_time{273};
constexpr Tag md_entry_id{278};
constexpr Tag md_update_action{279};
constexpr Tag md_req_rej_reason{281};
constexpr Tag security_req_id{320};
constexpr Tag security_response_id{322};
constexpr Tag security_status_req_id{324};
constexpr Tag unsolicited_indicator{325};
constexpr Tag security_trading_status{326};
constexpr Tag buy_volume{330};
constexpr Tag sell_volume{331};
constexpr Tag high_px{332};
constexpr Tag low_px{333};
constexpr Tag ref_tag_id{371};
constexpr Tag ref_msg_type{372};
constexpr Tag session_reject_reason{373};
constexpr Tag exec_restatement_reason{378};
constexpr Tag business_reject_ref_id{379};
constexpr Tag business_reject_reason{380};
constexpr Tag tot_no_related_sym{393};
constexpr Tag list_status_type{429};
constexpr Tag list_order_status{431};
constexpr Tag cxl_rej_response_to{434};
constexpr Tag list_status_text{444};
constexpr Tag comm_currency{479};
constexpr Tag mass_cancel_request_type{530};
constexpr Tag mass_cancel_response{531};
constexpr Tag mass_cancel_reject_reason{532};
constexpr Tag username{553};
constexpr Tag password{554};
constexpr Tag security_list_request_type{559};
constexpr Tag security_request_result{560};
constexpr Tag round_lot{561};
constexpr Tag min_trade_vol{562};
constexpr Tag mass_status_req_id{584};
constexpr Tag mass_status_req_type{585};
constexpr Tag working_indicator{636};
constexpr Tag ord_status_req_id{790};
constexpr Tag last_liquidity_ind{851};
constexpr Tag last_fragment{893};
constexpr Tag last_rpt_requested{912};
constexpr Tag min_price_increment{969};
constexpr Tag trade_id{1003};
constexpr Tag trigger_price_direction{1109};
constexpr Tag max_trade_vol{1140};
constexpr Tag contingency_type{1385};
constexpr Tag aggressor_side{2446};
constexpr Tag self_match_prevention_instruction{2964};
constexpr Tag cancel_on_disconnect{8013};
constexpr Tag trailing_delta{9001};
constexpr Tag position_side{9002};
constexpr Tag close_position{9003};
constexpr Tag trigger_by{9004};
}  // namespace tag

namespace type {
constexpr std::string_view heartbeat = "0";
constexpr std::string_view test_request = "1";
constexpr std::string_view resend_request = "2";
constexpr std::string_view reject = "3";
constexpr std::string_view sequence_reset = "4";
constexpr std::string_view logout = "5";
constexpr std::string_view logon = "A";
constexpr std::string_view new_order_single = "D";
constexpr std::string_view new_order_list = "E";
constexpr std::string_view order_cancel_request = "F";
constexpr std::string_view order_cancel_replace_request = "G";
constexpr std::string_view order_mass_cancel_request = "q";
constexpr std::string_view order_status_request = "H";
constexpr std::string_view order_mass_status_request = "AF";
constexpr std::string_view execution_report = "8";
constexpr std::string_view order_cancel_reject = "9";
constexpr std::string_view order_mass_cancel_report = "r";
constexpr std::string_view list_status = "N";
constexpr std::string_view business_message_reject = "j";
constexpr std::string_view news = "B";
constexpr std::string_view security_list_request = "x";
constexpr std::string_view security_list = "y";
constexpr std::string_view security_status_request = "e";
constexpr std::string_view security_status = "f";
constexpr std::string_view market_data_request = "V";
constexpr std::string_view market_data_snapshot = "W";
constexpr std::string_view market_data_incremental = "X";
constexpr std::string_view market_data_request_reject = "Y";
}  // namespace type

}  // namespace pitside::fix
