# frozen_string_literal: true

require_relative 'test_helper'

# The client against a scripted server, for the faults that a healthy daemon does not show.
class ClientTest < Minitest::Test
  ACCEPTED = [202, { run_id: 'r' }].freeze

  def teardown = @server.stop

  def client(*replies, **options)
    @server = HttpServer.new { replies.shift.then { |reply| reply == :hang ? sleep : reply } }
    retries = Leadscore::RetryPolicy.new(sleeper: (@sleeps = []).method(:push))
    Leadscore::Client.new(url: @server.url, app_key: 'old', retries: retries, **options)
  end

  def sent(header) = @server.calls.map { _1.headers[header] }

  def test_every_retry_sends_the_same_bytes
    page = [502, '<html>Bad Gateway</html>', { 'Content-Type' => 'text/html' }]
    cut_short = "HTTP/1.1 202 X\r\nContent-Length: 99\r\n\r\n{\"run"
    request = build(lead_profile: { name: 'Mẫu' })
    assert_equal 'r', client(:hang, page, cut_short, '', ACCEPTED, timeout: 1).create_run(request)['run_id']
    assert_equal [request.body.b] * 5, @server.calls.map(&:body)
    assert_equal [request.request_id] * 5, sent('idempotency-key')
  end

  def test_retry_after_is_obeyed_as_seconds_or_a_date
    busy = ['7', (Time.now + 20).httpdate].map { [503, {}, { 'Retry-After' => _1 }] }
    client(*busy, ACCEPTED).create_run(build)
    assert_includes 7..7.2, @sleeps[0]
    assert_includes 15..21, @sleeps[1]
  end

  def test_a_wait_beyond_the_limit_is_left_to_the_caller
    reply = [503, { error_code: 'overloaded' }, { 'Retry-After' => '600' }]
    error = assert_raises(Leadscore::Unavailable) { client(reply).create_run(build) }
    assert_equal ['overloaded', 600, true, []], [error.error_code, error.retry_after, error.retryable?, @sleeps]
  end

  def test_it_gives_up_after_five_attempts
    assert_raises(Leadscore::ConnectionError) { client(*[''] * 6).run('r') }
    assert_equal 5, @server.calls.size
  end

  def test_the_prepared_key_is_tried_after_a_401_and_then_kept
    client = client([401], ACCEPTED, ACCEPTED, [401], [401], prepared_key: "new\n")
    2.times { client.create_run(build) }
    assert_raises(Leadscore::Unauthorized) { client.run('r') }
    assert_equal %w[old new new new old].map { "Bearer #{_1}" }, sent('authorization')
  end

  def test_pages_are_fetched_when_they_are_needed
    pages = [[200, { runs: [{ n: 1 }, { n: 2 }], next_cursor: 'a+' }],
             [200, { runs: [{ n: 3 }], next_cursor: 'b' }]]
    runs = client(*pages).runs(created_after: Time.new(2026, 9, 30, 15, 0, 0, '+07:00'), degraded: false)
    assert_empty @server.calls
    assert_equal [1, 2, 3], runs.map { _1['n'] }.first(3)
    query = '/v1/lead-scoring/runs?created_after=2026-09-30T08%3A00%3A00.000000Z&degraded=false'
    assert_equal [query, "#{query}&cursor=a%2B"], @server.calls.map(&:path)
  end

  def test_a_nil_filter_does_not_widen_a_listing
    assert_raises(Leadscore::InvalidValue) { client.runs(account_id: nil) }
  end

  def test_an_erasure_goes_on_while_there_is_more
    client = client([200, { runs_erased: 5, more: true }], [200, { runs_erased: 2, more: false }])
    assert_equal 7, client.erase_subject(account_id: 1, subject_ref: 2)
    assert_raises(Leadscore::InvalidValue) { client.erase_subject(account_id: 1, subject_ref: nil) }
    assert_equal ['{"account_id":"1","subject_ref":"2"}'] * 2, @server.calls.map(&:body)
  end

  def test_a_bad_vkey_is_not_quoted
    refute_includes assert_raises(ArgumentError) { client.create_run(build, vkey: "hush\nhush") }.message, 'hush'
  end

  def test_a_rescore_is_bulk_waits_out_an_outage_and_reads_results_from_the_listing
    runs = %w[a b c].map { { run_id: _1, account_id: '42', status: 'pending', created_at: '2026-09-30T08:00:00.0Z' } }
    done = runs.first(2).map { _1.merge(status: 'completed', finished_at: 'now') }
    client = client(*[[503]] * 6, *runs.map { [202, _1] }, [200, { runs: runs }], [200, { runs: done }], [404])
    retries = Leadscore::RetryPolicy.new(attempts: 9, max_wait: 99, sleeper: proc {})
    progress = client.rescore(Array.new(3) { build }, vkey: 'v', poll_interval: 0, retries: retries)
    assert_equal({ total: 3, submitted: 3, completed: 2, failed: 0, refused: 1 }, progress.to_h)
    assert_equal [%w[bulk v]] * 9, sent('leadscore-priority').zip(sent('x-tenant-vkey')).first(9)
    assert_includes @server.calls[9].path, 'include=result'
  end
end
