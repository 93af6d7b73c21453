# frozen_string_literal: true

require_relative 'test_helper'
require 'active_support/all'
require 'bigdecimal'
require 'ipaddr'

class RequestTest < Minitest::Test
  NOW = Time.utc(2026, 9, 30, 8)

  def parsed(...) = JSON.parse(build(...).body)

  def sent_at(value)
    chat = { id: 1, messages: [{ id: 1, sender: :lead, sent_at: value }] }
    parsed(captured_at: NOW, conversations: [chat]).dig('snapshot', 'conversations', 0, 'messages', 0, 'sent_at')
  end

  def test_integer_ids_become_text
    body = parsed(subject_ref: nil, lead_profile: { ems_lead_id: 7 })
    assert_equal %w[42 7 7], [body['account_id'], body['subject_ref'], body['snapshot']['lead_profile']['ems_lead_id']]
  end

  def test_a_big_decimal_is_a_number_with_all_its_digits
    request = build(lead_profile: { budget: BigDecimal('12345678901234567890.123'), round: BigDecimal('1e7') })
    [request.body, request.preview_body].each do |body|
      assert_includes body, '"budget":12345678901234567890.123,"round":10000000,'
    end
  end

  def test_profile_values
    profile = { at: NOW.in_time_zone('Hanoi'), day: Date.new(2026, 9, 1), tags: Set[:a], nan: Float::NAN,
                name: 'Nguyễn'.unicode_normalize(:nfd), bytes: 'Huế'.b, broken: "a\xFF", 'safe' => 'x'.html_safe }
    assert_equal({ 'at' => '2026-09-30T08:00:00.000000Z', 'day' => '2026-09-01', 'tags' => ['a'], 'nan' => nil,
                   'name' => 'Nguyễn', 'bytes' => 'Huế', 'broken' => "a\uFFFD", 'safe' => 'x', 'ems_lead_id' => '7' },
                 parsed(lead_profile: profile)['snapshot']['lead_profile'])
  end

  def test_addresses_and_ranges_of_a_profile
    profile = { ip: IPAddr.new('10.0.0.1'), net: IPAddr.new('10.0.0.0/8'), ages: 6...11, fee: 1.5...Float::INFINITY,
                days: Date.new(2026, 9, 1)...Date.new(2026, 10, 1) }
    assert_equal ['10.0.0.1', '10.0.0.0/8', [6, 10], [1.5, nil], %w[2026-09-01 2026-09-30], '7'],
                 parsed(lead_profile: profile)['snapshot']['lead_profile'].values
  end

  def test_the_starter_rules_are_those_of_the_examples
    Leadscore.starter_rules['rules'].clear
    assert_equal JSON.parse(File.read("#{PROJECT}/examples/starter-rules.json", encoding: 'UTF-8')),
                 Leadscore.starter_rules
  end

  def test_ids_keep_their_spelling
    id = 'Huế'.unicode_normalize(:nfd)
    body = parsed(account_id: id, subject_ref: id, scoring_config: { version: id })
    assert_equal [id] * 3, [body['account_id'], body['subject_ref'], body['scoring_config']['version']]
  end

  def test_every_spelling_of_a_time
    [NOW.in_time_zone('Hanoi'), NOW.to_datetime, NOW.to_i, NOW.to_i * 1000, "#{NOW.to_i}000", NOW.to_f,
     '2026-09-30 15:00:00 +0700', '2026-09-30T08:00:00+0000', NOW.to_s].each do |value|
      assert_equal '2026-09-30T08:00:00.000000Z', sent_at(value), value.inspect
    end
  end

  def test_a_time_without_an_offset_is_not_guessed
    ['2026-09-30 08:00:00', nil, NOW.to_date].each do |value|
      assert_match(/sent_at must be/, assert_raises(Leadscore::InvalidValue) { sent_at(value) }.message)
    end
  end

  def test_zones
    zones = ['Hanoi', ActiveSupport::TimeZone['Hanoi'], 'Tokyo', TZInfo::Timezone.get('Asia/Tokyo'), 'Asia/Tokyo']
    assert_equal (['Asia/Ho_Chi_Minh'] * 2) + (['Asia/Tokyo'] * 3),
                 (zones.map { parsed(scoring_config: { timezone: _1 })['scoring_config']['timezone'] })
  end

  def test_rule_values
    rules = [{ value: 14..18 }, { value: 2.weeks }, { description: "#{'a' * 98}👍🏽" }]
    assert_equal [{ 'value' => [14, 18] }, { 'value' => 14 }, { 'description' => 'a' * 98 }],
                 parsed(scoring_config: { rules: rules })['scoring_config']['rules']
  end

  def test_what_cannot_be_sent_is_named
    { { account_id: nil } => /account_id is missing/, { subject_ref: nil } => /subject_ref is missing/,
      { lead_profile: { ems_lead_id: 8 } } => /differ/, { lead_profile: { a: Object.new } } => /got a Object/,
      { scoring_config: { rules: [{ value: 1...6 }] } } => /includes both its ends/,
      { lead_profile: { notes: 'x' * 102_400 } } => /lead_profile is \d+ bytes too large/ }.each do |changes, message|
      assert_match message, assert_raises(Leadscore::InvalidValue) { build(**changes) }.message
    end
  end
end
