# frozen_string_literal: true

# Runs in an application with the code that leadscore 0.1 generated, and leaves work in every state. It saves the
# leads' ids and the jobs that are still queued.
queue = ActiveJob::Base.queue_adapter = ActiveJob::QueueAdapters::TestAdapter.new
send_request = ->(lead) { LeadScoring::RequestJob.perform_now(LeadScoring::Request.where(lead: lead).last.id) }
finish = lambda do |lead|
  request = LeadScoring::Request.where(lead: lead).last
  Timeout.timeout(60) { send_request.call(lead) && sleep(0.05) while request.reload.state == 'open' }
  LeadScoring::Event.record({ 'event_id' => SecureRandom.uuid, 'app_id' => LeadScoring.app_id,
                              **request.slice(:account_id, :request_id, :run_id) })
end

leads = %i[written overtaken erased accepted reply_lost unsent].index_with do
  Lead.create!(account_id: 42, budget: 3_000_000, ai_weight: 0.5)
end
send_request.call(leads[:overtaken])
leads[:overtaken].update!(budget: 9_000_000)
leads.values_at(:written, :overtaken, :erased).each(&finish)
send_request.call(leads[:accepted])
LeadScoring.client.create_run(Leadscore::Request.new(LeadScoring::Request.find_by!(lead: leads[:reply_lost]).body))
LeadScoring::Erasure.erase_subject(account_id: 42, subject_ref: leads[:erased].id)

jobs = queue.enqueued_jobs.map { _1.select { |key, _| key.is_a?(String) } }
File.write('before.json', JSON.generate(leads: leads.transform_values(&:id), jobs: jobs))
